package dev.ringpoll.uring;

import dev.ringpoll.spi.Span;

/** {@link WritePath#ADAPTIVE}. The ring saves a system call only in a batch, and costs a park and usually a copy. */
final class AdaptiveSender extends RingSender {
    private static final int LARGEST_QUEUED_BYTES = 4 << 10;

    AdaptiveSender(UringEndpoint endpoint) {
        super(endpoint);
    }

    @Override
    boolean isWorthQueuing(Ring ring, Span from) {
        return from.remaining() <= LARGEST_QUEUED_BYTES && ring.hasBatch();
    }
}
