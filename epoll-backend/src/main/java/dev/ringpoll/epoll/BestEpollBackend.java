package dev.ringpoll.epoll;

import dev.ringpoll.epoll.poller.EpollOptions;

/** The backend {@code epoll-best}: {@link EpollBackend} with every option on. */
public final class BestEpollBackend extends EpollBackend {
    public BestEpollBackend() {
        super(EpollOptions.BEST);
    }
}
