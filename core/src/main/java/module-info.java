/** The runtime, its descriptors, and the interface that a backend implements. */
module dev.ringpoll.core {
    requires transitive dev.ringpoll.pool;
    requires jdk.jfr;
    requires jdk.net;

    exports dev.ringpoll;
    exports dev.ringpoll.spi;
    exports dev.ringpoll.linux to
            dev.ringpoll.epoll,
            dev.ringpoll.uring;
    exports dev.ringpoll.jdk to
            dev.ringpoll.epoll,
            dev.ringpoll.uring;
    exports dev.ringpoll.thread to
            dev.ringpoll.epoll,
            dev.ringpoll.uring;

    uses dev.ringpoll.spi.Backend;
}
