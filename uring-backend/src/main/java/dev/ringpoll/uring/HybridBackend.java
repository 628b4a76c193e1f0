package dev.ringpoll.uring;

import dev.ringpoll.Statistic;
import dev.ringpoll.epoll.EpollCounter;
import dev.ringpoll.epoll.poller.EpollOptions;
import dev.ringpoll.jdk.Preloader;
import dev.ringpoll.spi.Backend;
import dev.ringpoll.spi.Driver;
import dev.ringpoll.spi.Processors;
import dev.ringpoll.thread.OwnThread;
import dev.ringpoll.uring.hybrid.HybridDriver;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

/**
 * The default backend: {@code epoll-best}, with io_uring for the reads and writes of a busy pass and for regular files. Only epoll waits
 * for sockets. It needs Linux 6.1.
 */
public final class HybridBackend implements Backend {
    private final EpollOptions options;
    private final boolean ringFiles;

    /** The defaults. */
    public HybridBackend() {
        this(new Builder());
    }

    private HybridBackend(Builder builder) {
        options = new EpollOptions(true, true, builder.groupWrites, builder.ringWrites, builder.ringReads);
        ringFiles = builder.ringFiles;
    }

    public static Builder builder() {
        return new Builder();
    }

    @Override
    public String name() {
        return "hybrid";
    }

    @Override
    public int preference() {
        return 20;
    }

    @Override
    public List<Statistic> counters() {
        return Stream.<Statistic>concat(Stream.of(UringCounter.values()), Stream.of(EpollCounter.values()))
                .toList();
    }

    @Override
    public Driver open(Processors processors) throws IOException {
        Preloader.loadClassesUsedBy(HybridDriver.class);
        // Closing a ring interrupts a system call of the thread that made it, so that must not be one of the user's.
        return OwnThread.call(() -> new HybridDriver(processors, options, ringFiles));
    }

    /** The backend's steps, all on by default. Without the three that use a ring it works as {@code epoll-best} does. */
    public static final class Builder {
        private boolean groupWrites = true;
        private boolean ringWrites = true;
        private boolean ringReads = true;
        private boolean ringFiles = true;

        private Builder() {}

        /** As {@link dev.ringpoll.epoll.EpollBackend.Builder#groupWrites}. */
        public Builder groupWrites(boolean enabled) {
            groupWrites = enabled;
            return this;
        }

        /** Sends a group of writes with one system call, in place of one each. */
        public Builder ringWrites(boolean enabled) {
            ringWrites = enabled;
            return this;
        }

        /** When a poll finds many sockets ready, reads their small messages with one system call. */
        public Builder ringReads(boolean enabled) {
            ringReads = enabled;
            return this;
        }

        /** Makes file calls that go to a device through a ring, while many threads are busy. */
        public Builder ringFiles(boolean enabled) {
            ringFiles = enabled;
            return this;
        }

        public HybridBackend build() {
            return new HybridBackend(this);
        }
    }
}
