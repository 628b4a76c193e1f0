/** The backends that use io_uring: {@code hybrid}, and {@code uring} with its choice of who owns the buffer. */
module dev.ringpoll.uring {
    requires transitive dev.ringpoll.core;
    requires transitive dev.ringpoll.epoll;
    requires jdk.jfr;

    exports dev.ringpoll.uring;

    provides dev.ringpoll.spi.Backend with
            dev.ringpoll.uring.HybridBackend,
            dev.ringpoll.uring.UringBackend;
}
