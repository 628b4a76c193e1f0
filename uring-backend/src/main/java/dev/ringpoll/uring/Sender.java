package dev.ringpoll.uring;

import dev.ringpoll.spi.Span;

/** A write path at work on one stream. */
@FunctionalInterface
interface Sender {
    /** As {@link dev.ringpoll.spi.Endpoint#write}. */
    int write(Span from);
}
