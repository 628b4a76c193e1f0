/** Go's edge-triggered netpoller. */
module dev.ringpoll.epoll {
    requires transitive dev.ringpoll.core;

    exports dev.ringpoll.epoll;

    provides dev.ringpoll.spi.Backend with
            dev.ringpoll.epoll.BestEpollBackend,
            dev.ringpoll.epoll.EpollBackend;
}
