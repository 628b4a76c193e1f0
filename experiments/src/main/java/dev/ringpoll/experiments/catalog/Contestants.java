package dev.ringpoll.experiments.catalog;

import dev.ringpoll.experiments.model.Contestant;

/** The contestants that most experiments have. */
final class Contestants {
    static final Contestant JDK = Contestant.of("jdk", "backend=jdk");
    static final Contestant PLATFORM_THREADS = Contestant.of("threads", "backend=threads");
    static final Contestant EPOLL = Contestant.of("epoll", "backend=epoll");
    static final Contestant EPOLL_BEST = EPOLL.variant("epoll-best", "epoll-per-processor=true skip-empty-read=true");
    static final Contestant URING = Contestant.of("uring", "backend=uring");

    private Contestants() {}

    /** io_uring with a named buffer policy and every other setting at its default. */
    static Contestant policy(String policy) {
        return URING.variant(policy, "buffers=" + policy);
    }
}
