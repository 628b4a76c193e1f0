package dev.ringpoll.uring;

import static dev.ringpoll.linux.Abi.EAGAIN;
import static dev.ringpoll.uring.UringAbi.IORING_CQE_F_BUFFER;
import static dev.ringpoll.uring.UringAbi.IORING_CQE_F_MORE;
import static dev.ringpoll.uring.UringAbi.IORING_CQE_F_SOCK_NONEMPTY;
import static dev.ringpoll.uring.UringAbi.IORING_OP_RECV;
import static dev.ringpoll.uring.UringAbi.IORING_RECVSEND_POLL_FIRST;
import static dev.ringpoll.uring.UringAbi.IORING_RECV_MULTISHOT;
import static dev.ringpoll.uring.UringAbi.IOSQE_BUFFER_SELECT;

import dev.ringpoll.Counter;
import dev.ringpoll.linux.Memory;
import dev.ringpoll.linux.SocketOptionCalls;
import dev.ringpoll.pool.Buffer;
import dev.ringpoll.spi.Processors;
import dev.ringpoll.spi.Side;
import dev.ringpoll.spi.Span;
import java.io.IOException;
import java.lang.foreign.MemorySegment;

/**
 * {@link BufferPolicy#MULTISHOT}. The request outlives reads, so a timeout cancels nothing. The kernel has no
 * back-pressure for it: it is cancelled when the read-ahead reaches its bound, and armed again only once that is empty.
 *
 * <p>Where {@link KernelFeatures#hasSafeMultishotReceive} is false, each request is a single receive of one buffer.
 */
class MultishotReceiver extends Operation implements Receiver {
    /** Reads in a row on another processor before the request follows its reader there. */
    private static final int STRAY_READS = 4;

    /** No request has ended since the reader last looked. Results are never below -4095. */
    private static final int NO_RESULT = Integer.MIN_VALUE;

    private final UringEndpoint endpoint;
    private final Side side;
    private final ReadAhead.Bound bound;
    private final ReadAhead readAhead = new ReadAhead();

    /** The reader's. */
    private int strayReads;

    /** These two pass to the ring and back with the operation. */
    private boolean armedBefore;

    private boolean socketHasMore = true;

    MultishotReceiver(UringEndpoint endpoint, ReadAhead.Bound bound) {
        this.endpoint = endpoint;
        this.side = endpoint.in;
        this.bound = bound;
        this.result = NO_RESULT;
    }

    @Override
    public int read(Span into) throws IOException {
        return read(into, true);
    }

    /** With {@code readAheadWanted} false, winds the request down and then reads plainly. */
    final int read(Span into, boolean readAheadWanted) throws IOException {
        if (isInFlight() && (!readAheadWanted || hasStrayed())) {
            cancel(endpoint.rings);
        }
        while (true) {
            // In this order, since the last completion may add to the read-ahead before it ends the request.
            boolean armed = isInFlight();
            if (!readAhead.isEmpty()) {
                return readAhead.take(into, endpoint.rings.processors);
            }
            if (!armed) {
                int end = takeEnd();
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
        // Until the request has ended it may hold bytes that a plain read would overtake.
        endpoint.end(this);
        if (!readAhead.isEmpty()) {
            return readAhead.take(into, endpoint.rings.processors);
        }
        int end = takeEnd();
        return endsStream(end) ? end : -EAGAIN;
    }

    @Override
    public final int bufferedBytes() {
        return readAhead.bytes();
    }

    @Override
    public final void detach() {
        endpoint.end(this);
        if (!readAhead.isEmpty()) {
            // The kernel counts these bytes as read, and would tell the peer of a clean end.
            SocketOptionCalls.resetOnClose(endpoint.fd);
            readAhead.discard();
        }
    }

    @Override
    final boolean prepare(Ring ring, long sqe) {
        ring.fill(sqe, IORING_OP_RECV, endpoint, 0, 0);
        Sqe.addFlags(sqe, IOSQE_BUFFER_SELECT);
        if (!bound.allowsMultishot()) {
            ring.processor.count(Counter.PROVIDED_RECEIVES, 1);
            Sqe.setModifiers(sqe, socketHasMore ? 0 : IORING_RECVSEND_POLL_FIRST);
            return true;
        }
        ring.processor.count(Counter.MULTISHOT_RECEIVES, 1);
        Sqe.setModifiers(sqe, IORING_RECV_MULTISHOT);
        // A short first request lets a new connection settle on the ring of the processor that it ends up on.
        Sqe.setByteLimit(sqe, armedBefore ? bound.bytes() : bound.bytes() / bound.buffers());
        armedBefore = true;
        return true;
    }

    @Override
    final void onCompletion(Ring ring, int result, int flags) {
        if ((flags & IORING_CQE_F_BUFFER) == 0) {
            return;
        }
        Buffer buffer = ring.buffers.picked(flags);
        if (result <= 0) {
            ring.buffers.cache.release(buffer);
            return;
        }
        socketHasMore = (flags & IORING_CQE_F_SOCK_NONEMPTY) != 0;
        int held = readAhead.buffers();
        readAhead.add(held < bound.buffers() ? buffer : spill(ring, buffer, result), result);
        if ((flags & IORING_CQE_F_MORE) != 0) {
            side.wake();
            if (held >= bound.buffers()) {
                cancelHolding(ring);
            }
        }
    }

    @Override
    final void onFinished() {
        side.wake();
    }

    /** Why the last request ended, told once. NO_RESULT if it only ran its course or was stopped. */
    private int takeEnd() {
        int end = result;
        result = NO_RESULT;
        return end > 0 || isStop(end) ? NO_RESULT : end;
    }

    private static boolean endsStream(int end) {
        return end != NO_RESULT && !UringEndpoint.needsPlainRead(end);
    }

    /** What arrives between the bound and the cancel moves out of the pool, so that no socket can drain it. */
    private static Buffer spill(Ring ring, Buffer pooled, int length) {
        Buffer own;
        try {
            own = ring.buffers.pool.unpooled(length);
        } catch (OutOfMemoryError e) {
            return pooled;
        }
        MemorySegment.copy(Memory.ALL, pooled.address(), Memory.ALL, own.address(), length);
        ring.buffers.cache.release(pooled);
        return own;
    }

    /** A stolen thread is woken back to its request's ring. Without this, load could never move between rings. */
    private boolean hasStrayed() {
        Processors processors = endpoint.rings.processors;
        if (processors.size() == 1) {
            return false;
        }
        int here = processors.currentIndex();
        strayReads = here < 0 || here == ring().processor.index() ? 0 : strayReads + 1;
        return strayReads >= STRAY_READS;
    }
}
