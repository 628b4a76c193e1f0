package dev.ringpoll.uring.policy;

import dev.ringpoll.spi.Span;

/** A write path. */
@FunctionalInterface
interface Sender {
    /** As {@link dev.ringpoll.spi.Endpoint#write}. */
    int write(UringEndpoint endpoint, Span from);
}
