package dev.ringpoll.uring.policy;

import dev.ringpoll.uring.BufferPolicy;
import dev.ringpoll.uring.UringCounter;
import dev.ringpoll.uring.kernel.Sqe;
import dev.ringpoll.uring.ring.Ring;

/** {@link BufferPolicy#PROVIDED}. */
final class ProvidedReceiver extends OneShotReceiver {
    ProvidedReceiver(UringEndpoint endpoint) {
        super(endpoint);
    }

    @Override
    protected boolean prepare(Ring ring, Sqe sqe) {
        ring.processor.count(UringCounter.PROVIDED_RECEIVES, 1);
        fillReceive(ring, sqe, 0, Math.min(wantedBytes, ring.buffers.bufferBytes));
        ring.buffers.select(sqe);
        return true;
    }
}
