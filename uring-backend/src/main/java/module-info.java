/** One io_uring ring per processor, with a choice of who owns the buffer. */
module dev.ringpoll.uring {
    requires transitive dev.ringpoll.core;
    requires jdk.jfr;

    exports dev.ringpoll.uring;

    provides dev.ringpoll.spi.Backend with
            dev.ringpoll.uring.UringBackend;
}
