package dev.ringpoll.uring;

import static dev.ringpoll.linux.Abi.MSG_DONTWAIT;
import static dev.ringpoll.linux.Abi.MSG_NOSIGNAL;
import static dev.ringpoll.uring.UringAbi.IORING_OP_SEND;

import dev.ringpoll.Counter;
import dev.ringpoll.pool.Buffer;
import dev.ringpoll.spi.Span;
import org.jspecify.annotations.Nullable;

/**
 * {@link WritePath#RING}. The request may not wait for room, so it ends in the system call that submits it: there is
 * nothing to cancel, and a blocked write holds no buffer.
 */
class RingSender extends Operation implements Sender {
    static final int MAX_STAGED_BYTES = 64 << 10;

    private final UringEndpoint endpoint;

    /** These pass to the ring and back with the operation. */
    private long address;

    private int length;
    private @Nullable Buffer staging;

    RingSender(UringEndpoint endpoint) {
        this.endpoint = endpoint;
    }

    boolean isWorthQueuing(Ring ring, Span from) {
        return true;
    }

    @Override
    public final int write(Span from) {
        Ring ring = endpoint.rings.enter();
        if (ring == null) {
            return endpoint.writePlainly(from);
        }
        boolean wanted;
        boolean queued;
        try {
            wanted = !from.isRevocable() && isWorthQueuing(ring, from);
            queued = wanted && stage(ring, from);
            if (queued) {
                submitHolding(ring);
            }
        } finally {
            ring.processor.exit();
        }
        if (!queued) {
            if (wanted) {
                endpoint.rings.processors.countFallback();
            }
            return endpoint.writePlainly(from);
        }
        while (isInFlight()) {
            endpoint.out.awaitRegardless();
        }
        return wasNotTried(result) ? endpoint.writePlainly(from) : result;
    }

    @Override
    final boolean prepare(Ring ring, long sqe) {
        ring.fill(sqe, IORING_OP_SEND, endpoint, address, length);
        Sqe.setOperationFlags(sqe, MSG_DONTWAIT | MSG_NOSIGNAL);
        ring.processor.count(Counter.RING_SENDS, 1);
        return true;
    }

    @Override
    final void onCompletion(Ring ring, int result, int flags) {
        if (staging != null) {
            ring.processor.buffers().release(staging);
            staging = null;
        }
    }

    @Override
    final void onFinished() {
        endpoint.out.wake();
    }

    private boolean stage(Ring ring, Span from) {
        if (from.isStable()) {
            address = from.address();
            length = from.syscallBytes();
            return true;
        }
        length = Math.min(from.remaining(), MAX_STAGED_BYTES);
        Buffer buffer = ring.processor.buffers().acquire(length);
        if (buffer == null) {
            return false;
        }
        staging = buffer;
        address = buffer.address();
        from.copyTo(address, length, endpoint.rings.processors);
        return true;
    }
}
