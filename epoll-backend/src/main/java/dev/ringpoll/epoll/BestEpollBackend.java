package dev.ringpoll.epoll;

/** The backend {@code epoll-best}: {@link EpollBackend} with every option on. */
public final class BestEpollBackend extends EpollBackend {
    public BestEpollBackend() {
        super(true, true);
    }
}
