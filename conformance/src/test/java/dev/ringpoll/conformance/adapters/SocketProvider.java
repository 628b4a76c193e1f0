package dev.ringpoll.conformance.adapters;

import dev.ringpoll.BackendUnavailableException;
import dev.ringpoll.IoRuntime;
import dev.ringpoll.uring.BufferPolicy;
import dev.ringpoll.uring.UringBackend;
import java.io.IOException;
import org.junit.jupiter.api.Assumptions;

/** Whose sockets a test runs on. The JDK's own are the oracle: a test that fails there is wrong. */
enum SocketProvider {
    JDK,
    EPOLL,
    EPOLL_BEST,
    HYBRID,
    URING,
    URING_READINESS,
    URING_CALLER,
    URING_REGISTERED,
    URING_PROVIDED,
    URING_MULTISHOT;

    /** Null for the JDK. A backend that this machine refuses skips the test, except under CI. */
    IoRuntime start() throws IOException {
        if (this == JDK) {
            return null;
        }
        IoRuntime.Builder builder = IoRuntime.builder().processors(2);
        switch (this) {
            case EPOLL -> builder.backend("epoll");
            case EPOLL_BEST -> builder.backend("epoll-best");
            case HYBRID -> builder.backend("hybrid");
            case URING -> builder.backend("uring");
            default ->
                builder.backend(UringBackend.builder()
                        .buffers(BufferPolicy.valueOf(name().substring("URING_".length())))
                        .build());
        }
        try {
            return builder.start();
        } catch (BackendUnavailableException e) {
            if (Boolean.parseBoolean(System.getenv("CI"))) {
                throw e;
            }
            return Assumptions.abort(e.getMessage());
        }
    }
}
