package dev.ringpoll.uring;

/** {@link BufferPolicy#PROVIDED}. */
final class ProvidedReceiver extends OneShotReceiver {
    ProvidedReceiver(UringEndpoint endpoint) {
        super(endpoint);
    }

    @Override
    boolean prepare(Ring ring, Sqe sqe) {
        ring.processor.count(UringCounter.PROVIDED_RECEIVES, 1);
        fillReceive(ring, sqe, 0, Math.min(wantedBytes, ring.buffers.bufferBytes));
        ring.buffers.select(sqe);
        return true;
    }
}
