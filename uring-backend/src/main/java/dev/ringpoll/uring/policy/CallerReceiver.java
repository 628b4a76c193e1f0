package dev.ringpoll.uring.policy;

import dev.ringpoll.uring.BufferPolicy;
import dev.ringpoll.uring.UringCounter;
import dev.ringpoll.uring.kernel.Sqe;
import dev.ringpoll.uring.ring.Ring;

/** {@link BufferPolicy#CALLER}. */
final class CallerReceiver extends OneShotReceiver {
    CallerReceiver(UringEndpoint endpoint) {
        super(endpoint);
    }

    @Override
    protected boolean prepare(Ring ring, Sqe sqe) {
        ring.processor.count(UringCounter.CALLER_RECEIVES, 1);
        if (stableAddress != 0) {
            fillReceive(ring, sqe, stableAddress, wantedBytes);
            return true;
        }
        buffer = ring.buffers.acquire(ring.buffers.bufferBytes);
        if (buffer == null) {
            return false;
        }
        fillReceive(ring, sqe, buffer.address(), Math.min(wantedBytes, buffer.capacity()));
        return true;
    }
}
