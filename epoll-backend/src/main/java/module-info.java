/** Go's edge-triggered netpoller, and the steps that make it cheaper. */
module dev.ringpoll.epoll {
    requires transitive dev.ringpoll.core;

    exports dev.ringpoll.epoll;
    exports dev.ringpoll.epoll.poller to
            dev.ringpoll.uring;

    provides dev.ringpoll.spi.Backend with
            dev.ringpoll.epoll.BestEpollBackend,
            dev.ringpoll.epoll.EpollBackend;
}
