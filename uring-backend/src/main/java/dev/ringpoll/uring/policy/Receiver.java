package dev.ringpoll.uring.policy;

import static dev.ringpoll.linux.Abi.EAGAIN;

import dev.ringpoll.spi.Span;
import java.io.IOException;

/** Implements a buffer policy for one stream. */
@FunctionalInterface
interface Receiver {
    /** As {@link dev.ringpoll.spi.Endpoint#read}. */
    int read(Span into) throws IOException;

    /** Stops reading ahead and returns what that has brought, as a read does: -EAGAIN if it has brought nothing. */
    default int takeReadAhead(Span into) {
        return -EAGAIN;
    }

    default int bufferedBytes() {
        return 0;
    }

    /** Ends any operation that outlives a read, and gives back what it brought. */
    default void detach() {}
}
