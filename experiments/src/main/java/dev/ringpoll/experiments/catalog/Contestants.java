package dev.ringpoll.experiments.catalog;

import dev.ringpoll.experiments.model.Contestant;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import java.util.List;
import java.util.stream.Stream;

/** The contestants that several experiments have. */
final class Contestants {
    static final Contestant JDK = backend("jdk");
    static final Contestant PLATFORM_THREADS = backend("threads");
    static final Contestant EPOLL = backend("epoll");
    static final Contestant EPOLL_BEST = backend("epoll-best");
    static final Contestant HYBRID = backend("hybrid");
    static final Contestant URING = backend("uring");

    static final Contestant EPOLL_BEHIND = EPOLL_BEST.variant("epoll-behind", "write-behind=true");
    static final Contestant URING_BEHIND = URING.variant("uring-behind", "write-behind=true");
    static final Contestant COOPERATIVE = URING.variant("uring-cooperative", "ring=cooperative");

    static final Contestant NETTY_EPOLL = backend("netty-epoll");
    static final Contestant NETTY_URING = backend("netty-uring");
    static final Contestant GO = backend("go");
    static final Contestant C_EPOLL = backend("c-epoll");
    static final Contestant C_URING = backend("c-uring");
    static final Contestant FIO = backend("fio");

    /** Which of its settings suits Netty best depends on the load, and the strongest is the one to beat. */
    static final List<Contestant> NETTY = List.of(
            NETTY_EPOLL,
            NETTY_URING,
            NETTY_URING.variant("netty-uring-plain", "netty-buffer-ring=false"),
            NETTY_URING.variant("netty-uring-bundles", "netty-bundles=true"));

    /** The peers that most stages set beside ringpoll. */
    static final List<Contestant> NEAREST_PEERS = List.of(NETTY_EPOLL, NETTY_URING, GO, C_EPOLL, C_URING);

    static final List<Contestant> PEERS = Stream.concat(
                    NETTY.stream(),
                    Stream.of(GO, backend("libuv"), backend("tokio"), backend("erlang"), C_EPOLL, C_URING))
            .toList();

    private Contestants() {}

    private static Contestant backend(String name) {
        return Contestant.of(
                name,
                Settings.of("backend=" + name).checked(Setting.ofContestant()).toString());
    }

    /** io_uring with a named buffer policy and every other setting at its default. */
    static Contestant policy(String policy) {
        return URING.variant(policy, "buffers=" + policy);
    }

    /** The same on the one kind of ring that every policy can have, so that only the policies differ. */
    static Contestant cooperative(String policy) {
        return policy(policy).with("ring=cooperative");
    }

    /** The same with the one kind of write that every option can have, so that only the options differ. */
    static Contestant onEqualTerms(String policy) {
        return cooperative(policy).with("writes=ring");
    }
}
