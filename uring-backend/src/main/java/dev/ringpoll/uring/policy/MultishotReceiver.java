package dev.ringpoll.uring.policy;

import static dev.ringpoll.linux.Abi.EAGAIN;
import static dev.ringpoll.linux.Abi.ENOBUFS;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_CQE_F_BUFFER;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_CQE_F_MORE;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_OP_RECV;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_RECV_MULTISHOT;

import dev.ringpoll.linux.SocketOptionCalls;
import dev.ringpoll.spi.Side;
import dev.ringpoll.spi.Span;
import dev.ringpoll.uring.BufferPolicy;
import dev.ringpoll.uring.UringCounter;
import dev.ringpoll.uring.kernel.Results;
import dev.ringpoll.uring.kernel.Sqe;
import dev.ringpoll.uring.ring.ReceiveBuffers;
import dev.ringpoll.uring.ring.Ring;
import java.io.IOException;

/**
 * {@link BufferPolicy#MULTISHOT}. The operation outlives reads, so a timeout cancels nothing. The kernel has no
 * back-pressure for it: it is cancelled when the read-ahead reaches its bound, and armed again only once that is empty.
 */
class MultishotReceiver extends ReadAhead implements Receiver {
    /** Once this many pieces are held, a piece that fills little of its buffer is copied to the heap. */
    private static final int SPARSE_PIECES = 2;

    private static final int SMOOTHING_SHIFT = 3;

    /** No operation has ended since the reader last looked. Results are never below -4095. */
    private static final int NO_RESULT = Integer.MIN_VALUE;

    private final Side side;
    private final Bound bound;

    /**
     * A moving average of the pieces' sizes. This and the fields below belong to the ring while the operation is in
     * flight, and otherwise to the reader.
     */
    private int pieceBytes;

    private boolean small;

    MultishotReceiver(UringEndpoint endpoint, Bound bound) {
        super(endpoint);
        this.side = endpoint.in;
        this.bound = bound;
        this.result = NO_RESULT;
    }

    @Override
    public int read(Span into) throws IOException {
        return read(into, true);
    }

    /**
     * With {@code readAheadWanted} false, cancels the operation, returns what it has received, and then uses plain
     * reads.
     */
    final int read(Span into, boolean readAheadWanted) throws IOException {
        if (isInFlight() && !readAheadWanted) {
            cancel(endpoint.rings);
        }
        while (true) {
            // In this order, since the last completion may add to the read-ahead before it ends the operation.
            boolean armed = isInFlight();
            if (!isEmpty()) {
                return take(into, endpoint.descriptor());
            }
            if (!armed) {
                int end = takeLastResult();
                if (endsStream(end)) {
                    return end;
                }
                if (end != NO_RESULT || !readAheadWanted) {
                    return endpoint.readPlainlyAfter(end, into);
                }
                submit(endpoint.rings);
            }
            side.await();
        }
    }

    @Override
    public final int takeReadAhead(Span into) {
        // Until the operation has ended it may hold bytes that a plain read would overtake.
        endpoint.end(this);
        if (!isEmpty()) {
            return take(into, endpoint.descriptor());
        }
        int end = takeLastResult();
        return endsStream(end) ? end : -EAGAIN;
    }

    @Override
    public final int bufferedBytes() {
        return heldBytes();
    }

    @Override
    public final void detach() {
        endpoint.end(this);
        if (!isEmpty()) {
            // The kernel counts these bytes as read, and would tell the peer of a clean end.
            SocketOptionCalls.resetOnClose(endpoint.fd);
            discard();
        }
    }

    @Override
    protected final boolean prepare(Ring ring, Sqe sqe) {
        ring.fill(sqe, IORING_OP_RECV, endpoint, 0, 0);
        small = pieceBytes < ProvidedBuffers.SMALL_BYTES;
        ReceiveBuffers buffers = buffers(ring);
        buffers.select(sqe);
        ring.processor.count(UringCounter.MULTISHOT_RECEIVES, 1);
        sqe.setModifiers(IORING_RECV_MULTISHOT);
        // The first operation is short, since nothing is known yet of the size of messages.
        int pieces = small && pieceBytes > 0 && buffers.bufferBytes < ring.buffers.bufferBytes
                ? bound.smallPieces()
                : bound.pieces();
        sqe.setByteLimit(pieces * buffers.bufferBytes);
        return true;
    }

    @Override
    protected final void onCompletion(Ring ring, int result, int flags) {
        ReceiveBuffers buffers = buffers(ring);
        if (result <= 0) {
            if ((flags & IORING_CQE_F_BUFFER) != 0) {
                buffers.cache.release(buffers.takePicked(flags));
            } else if (result == -ENOBUFS) {
                ring.ranOutOf(buffers);
            }
            return;
        }
        int held = heldPieces();
        // Copy to the heap, so that a stalled reader holds neither a large share of the pool nor much more memory than
        // its bytes need.
        if (held >= bound.pieces() || (held >= SPARSE_PIECES && result < buffers.bufferBytes / 4)) {
            addCopy(buffers.picked(flags), result);
            buffers.cache.release(buffers.takePicked(flags));
        } else {
            add(buffers.picked(flags), result);
            buffers.takePicked(flags);
        }
        // A full buffer is probably part of a larger message, so it counts as four.
        pieceBytes += ((result == buffers.bufferBytes ? 4 * result : result) - pieceBytes + 7) >> SMOOTHING_SHIFT;
        if ((flags & IORING_CQE_F_MORE) != 0) {
            side.wake();
            if (held >= bound.pieces()) {
                cancelHolding(ring);
            }
        }
    }

    @Override
    protected final void onFinished() {
        side.wake();
    }

    /** Returns and clears the last operation's result. It is NO_RESULT if that ended with data or was cancelled. */
    private int takeLastResult() {
        int end = result;
        result = NO_RESULT;
        return end > 0 || Results.wasCancelled(end) ? NO_RESULT : end;
    }

    private static boolean endsStream(int end) {
        return end != NO_RESULT && !UringEndpoint.needsPlainRead(end);
    }

    private ReceiveBuffers buffers(Ring ring) {
        return small ? ring.smallBuffers : ring.buffers;
    }
}
