package dev.ringpoll.experiments.catalog;

import dev.ringpoll.experiments.model.Contestant;

/** The contestants that most experiments have. */
final class Contestants {
    static final Contestant JDK = Contestant.of("jdk", "backend=jdk");
    static final Contestant PLATFORM_THREADS = Contestant.of("threads", "backend=threads");
    static final Contestant EPOLL = Contestant.of("epoll", "backend=epoll");
    static final Contestant EPOLL_BEST = EPOLL.variant("epoll-best", "epoll-per-processor=true skip-empty-read=true");
    static final Contestant URING = Contestant.of("uring", "backend=uring");

    static final Contestant COOPERATIVE = URING.variant("uring-cooperative", "ring=cooperative");

    private Contestants() {}

    /** io_uring with a named buffer policy and every other setting at its default. */
    static Contestant policy(String policy) {
        return URING.variant(policy, "buffers=" + policy);
    }

    /** The same on the one kind of ring and write that every policy and option can have, so that only they differ. */
    static Contestant onEqualTerms(String policy) {
        return policy(policy).with("ring=cooperative writes=ring");
    }
}
