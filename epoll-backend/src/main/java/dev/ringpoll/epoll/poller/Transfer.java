package dev.ringpoll.epoll.poller;

import dev.ringpoll.spi.Descriptor;
import dev.ringpoll.spi.Span;

/** A send or a receive that a processor makes for a socket, beside those of other sockets. */
public abstract sealed class Transfer permits GroupedWrite, ReadAhead {
    /** The outcome until the kernel has answered. A send never returns it, and the end of a stream can be read again. */
    static final int NOT_TRIED = 0;

    final Descriptor socket;

    /** The bytes to send, or the room to receive into. */
    Span span;

    int outcome;

    Transfer(Descriptor socket, Span span) {
        this.socket = socket;
        this.span = span;
    }

    public final int fd() {
        return socket.fd();
    }

    public final Span span() {
        return span;
    }

    /** @param result the bytes that were moved, or a negated errno */
    public final void setOutcome(int result) {
        outcome = result;
    }
}
