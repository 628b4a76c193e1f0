package dev.ringpoll.uring.policy;

import static dev.ringpoll.linux.Abi.ENOBUFS;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_CQE_F_BUFFER;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_CQE_F_SOCK_NONEMPTY;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_OP_RECV;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_RECVSEND_POLL_FIRST;

import dev.ringpoll.pool.Buffer;
import dev.ringpoll.spi.Side;
import dev.ringpoll.spi.Span;
import dev.ringpoll.uring.kernel.Results;
import dev.ringpoll.uring.kernel.Sqe;
import dev.ringpoll.uring.ring.Operation;
import dev.ringpoll.uring.ring.Ring;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The policies that make one operation for each read, and ask for no more than the read can take. */
abstract class OneShotReceiver extends Operation implements Receiver {

    /**
     * How much the read can take. This and the fields below belong to the ring while the operation is in flight, and
     * otherwise to the reader.
     */
    int wantedBytes;

    /** The caller's own memory if the kernel may hold that, or else 0. */
    long stableAddress;

    /** The pool buffer that the operation holds or was given. */
    @Nullable
    Buffer buffer;

    private boolean socketHasMore = true;

    final UringEndpoint endpoint;

    OneShotReceiver(UringEndpoint endpoint) {
        this.endpoint = endpoint;
    }

    @Override
    public final int read(Span into) throws IOException {
        if (into.isRevocable()) {
            // If the memory were freed during the wait, the bytes received for it would have nowhere to go.
            return endpoint.readWhenReady(into);
        }
        wantedBytes = into.wantsLease() ? Integer.MAX_VALUE : into.remaining();
        stableAddress = into.isStable() ? into.address() : 0;
        submit(endpoint.rings);
        awaitOrCancel();

        if (buffer != null && result > 0) {
            Buffer filled = buffer;
            buffer = null;
            into.deliver(filled, result, endpoint.rings.processors);
        }
        int count = broughtNothing() ? endpoint.readPlainlyAfter(result, into) : result;
        received(count);
        return count;
    }

    /** Called with the result of each read. */
    void received(int bytes) {}

    /** Starts a receive that, after one that emptied the socket, skips the attempt that would find nothing. */
    final void fillReceive(Ring ring, Sqe sqe, long address, int length) {
        ring.fill(sqe, IORING_OP_RECV, endpoint, address, length);
        sqe.setModifiers(socketHasMore ? 0 : IORING_RECVSEND_POLL_FIRST);
    }

    /** Only a closer finds the operation in flight, while the reader is parked. */
    @Override
    public final void detach() {
        endpoint.end(this);
    }

    @Override
    protected final void onCompletion(Ring ring, int result, int flags) {
        socketHasMore = (flags & IORING_CQE_F_SOCK_NONEMPTY) != 0;
        if ((flags & IORING_CQE_F_BUFFER) != 0) {
            buffer = ring.buffers.takePicked(flags);
        } else if (result == -ENOBUFS) {
            ring.ranOutOf(ring.buffers);
        }
        if (buffer != null && result <= 0) {
            ring.buffers.cache.release(buffer);
            buffer = null;
        }
    }

    @Override
    protected final void onFinished() {
        endpoint.in.wake();
    }

    private boolean broughtNothing() {
        return Results.wasCancelled(result) || UringEndpoint.needsPlainRead(result);
    }

    private void awaitOrCancel() throws IOException {
        Side side = endpoint.in;
        try {
            while (isInFlight()) {
                side.await();
            }
        } catch (Throwable stopped) {
            cancel(endpoint.rings);
            while (isInFlight()) {
                side.awaitUninterruptibly();
            }
            // If the operation won the race, its bytes or its error are this read's result.
            if (broughtNothing()) {
                throw stopped;
            }
        }
    }
}
