package dev.ringpoll.uring;

import static dev.ringpoll.uring.UringAbi.IOSQE_BUFFER_SELECT;

import dev.ringpoll.Counter;

/** {@link BufferPolicy#PROVIDED}. */
final class ProvidedReceiver extends OneShotReceiver {
    ProvidedReceiver(UringEndpoint endpoint) {
        super(endpoint);
    }

    @Override
    boolean prepare(Ring ring, long sqe) {
        ring.processor.count(Counter.PROVIDED_RECEIVES, 1);
        fillReceive(ring, sqe, 0, Math.min(wantedBytes, ring.buffers.bufferBytes));
        Sqe.addFlags(sqe, IOSQE_BUFFER_SELECT);
        return true;
    }
}
