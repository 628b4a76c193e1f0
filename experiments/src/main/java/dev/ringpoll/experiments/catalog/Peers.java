package dev.ringpoll.experiments.catalog;

import dev.ringpoll.experiments.model.Contestant;
import java.util.List;
import java.util.stream.Stream;

/** The contestants that are not ringpoll's, nor the JDK's. */
final class Peers {
    static final Contestant NETTY_EPOLL = peer("netty-epoll");
    static final Contestant NETTY_URING = peer("netty-uring");
    static final Contestant GO = peer("go");
    static final Contestant C_POLL = peer("c-poll");
    static final Contestant C_EPOLL = peer("c-epoll");
    static final Contestant C_URING = peer("c-uring");
    static final Contestant FIO = peer("fio");

    /** Which of its settings suits Netty best depends on the load, and the strongest is the one to beat. */
    static final List<Contestant> NETTY = List.of(
            NETTY_EPOLL,
            NETTY_URING,
            NETTY_URING.variant("netty-uring-plain", "netty-buffer-ring=false"),
            NETTY_URING.variant("netty-uring-bundles", "netty-bundles=true"));

    /** Those that most stages set beside ringpoll. */
    static final List<Contestant> NEAREST = List.of(NETTY_EPOLL, NETTY_URING, GO, C_EPOLL, C_URING);

    static final List<Contestant> ALL = Stream.concat(
                    NETTY.stream(), Stream.of(GO, peer("libuv"), peer("tokio"), peer("erlang"), C_EPOLL, C_URING))
            .toList();

    private Peers() {}

    private static Contestant peer(String backend) {
        return Contestant.of(backend, "backend=" + backend);
    }
}
