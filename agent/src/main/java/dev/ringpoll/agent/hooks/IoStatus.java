package dev.ringpoll.agent.hooks;

import static dev.ringpoll.linux.Abi.EAGAIN;
import static dev.ringpoll.linux.Abi.ECONNRESET;
import static dev.ringpoll.linux.Abi.EINTR;

import dev.ringpoll.linux.Errno;
import java.io.IOException;
import java.lang.reflect.Constructor;

/** Turns a count or a negated errno into what the JDK's native reads and writes return and throw. */
final class IoStatus {
    /** From {@code sun.nio.ch.IOStatus}. */
    private static final int EOF = -1;

    private static final int UNAVAILABLE = -2;
    private static final int INTERRUPTED = -3;

    /** The JDK's sockets catch this class, to remember a reset. */
    private final Constructor<? extends IOException> reset;

    IoStatus() throws ReflectiveOperationException {
        reset = Class.forName("sun.net.ConnectionResetException")
                .asSubclass(IOException.class)
                .getConstructor(String.class);
        IOException _ = reset.newInstance("links the constructor");
    }

    int ofRead(int result) throws IOException {
        if (result == -ECONNRESET) {
            try {
                throw reset.newInstance("Connection reset");
            } catch (ReflectiveOperationException e) {
                throw new IOException("Connection reset", e);
            }
        }
        return result == 0 ? EOF : ofWrite(result);
    }

    int ofWrite(int result) throws IOException {
        if (result >= 0) {
            return result;
        }
        return switch (-result) {
            case EAGAIN -> UNAVAILABLE;
            case EINTR -> INTERRUPTED;
            default -> throw new IOException(Errno.strerror(result));
        };
    }
}
