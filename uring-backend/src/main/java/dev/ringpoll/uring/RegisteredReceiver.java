package dev.ringpoll.uring;

import static dev.ringpoll.uring.UringAbi.IORING_OP_READ_FIXED;

/** {@link BufferPolicy#REGISTERED}. It uses {@code READ_FIXED}, since {@code RECV} takes a fixed buffer only from 7.2. */
final class RegisteredReceiver extends OneShotReceiver {
    RegisteredReceiver(UringEndpoint endpoint) {
        super(endpoint);
    }

    @Override
    boolean prepare(Ring ring, long sqe) {
        buffer = ring.buffers.acquire();
        if (buffer == null) {
            return false;
        }
        ring.processor.count(UringCounter.REGISTERED_RECEIVES, 1);
        ring.fill(sqe, IORING_OP_READ_FIXED, endpoint, buffer.address(), Math.min(wantedBytes, buffer.capacity()));
        return true;
    }
}
