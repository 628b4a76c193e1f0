package dev.ringpoll.epoll;

import dev.ringpoll.Statistic;
import dev.ringpoll.epoll.poller.EpollDriver;
import dev.ringpoll.epoll.poller.EpollOptions;
import dev.ringpoll.jdk.Preloader;
import dev.ringpoll.spi.Backend;
import dev.ringpoll.spi.Driver;
import dev.ringpoll.spi.Processors;
import java.io.IOException;
import java.util.List;

/** By default this works as Go's netpoller does. Its options depart from Go to make epoll as fast as it can be. */
public sealed class EpollBackend implements Backend permits BestEpollBackend {
    private final EpollOptions options;

    /** Creates the default backend, which works as Go's netpoller does. */
    public EpollBackend() {
        this(EpollOptions.NONE);
    }

    EpollBackend(EpollOptions options) {
        this.options = options;
    }

    public static Builder builder() {
        return new Builder();
    }

    @Override
    public String name() {
        return isBest() ? "epoll-best" : "epoll";
    }

    @Override
    public int preference() {
        return isBest() ? 15 : 10;
    }

    @Override
    public List<Statistic> counters() {
        return List.of(EpollCounter.values());
    }

    @Override
    public Driver open(Processors processors) throws IOException {
        Preloader.loadClassesUsedBy(EpollDriver.class);
        return new EpollDriver(processors, options, List.of());
    }

    private boolean isBest() {
        return options.equals(EpollOptions.BEST);
    }

    /** The backend's options, all off by default. */
    public static final class Builder {
        private boolean perProcessor;
        private boolean skipEmptyRead;
        private boolean groupWrites;

        private Builder() {}

        /** Gives each processor an epoll instance, which has the descriptors of the threads that run there. */
        public Builder perProcessor(boolean enabled) {
            perProcessor = enabled;
            return this;
        }

        /** After a short read from a TCP socket, waits for an event instead of making a read that gives EAGAIN. */
        public Builder skipEmptyRead(boolean enabled) {
            skipEmptyRead = enabled;
            return this;
        }

        /** In a busy pass, lets small replies wait for the end of the pass, and sends them together. */
        public Builder groupWrites(boolean enabled) {
            groupWrites = enabled;
            return this;
        }

        public EpollBackend build() {
            return new EpollBackend(EpollOptions.plain(perProcessor, skipEmptyRead, groupWrites));
        }
    }
}
