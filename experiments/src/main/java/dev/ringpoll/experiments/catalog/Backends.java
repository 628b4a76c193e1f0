package dev.ringpoll.experiments.catalog;

import static dev.ringpoll.experiments.catalog.Catalog.HEADLINE;
import static dev.ringpoll.experiments.catalog.Claim.*;
import static dev.ringpoll.experiments.catalog.Claim.INFERRED;
import static dev.ringpoll.experiments.catalog.Contestant.*;
import static dev.ringpoll.experiments.catalog.Metric.*;

import java.util.List;

final class Backends {
    private static final List<Contestant> ALL = List.of(JDK, EPOLL, EPOLL_BEST, URING);

    private Backends() {}

    static Experiment declare(Profile profile) {
        List<Contestant> three = profile.pick(List.of(JDK, EPOLL, URING), ALL);
        List<Contestant> two = profile.pick(List.of(EPOLL, URING), ALL);
        // The default run has no time for the peers; the experiment named after them has.
        List<Contestant> peersInFull = profile.pick(List.of(), Peers.ECHO);
        Stage headline = Stage.echo("headline", "Cost at saturation")
                .contestants(ALL)
                .contestants(profile.pick(Peers.ECHO, List.of(), Peers.ECHO))
                .twin(URING)
                .points(HEADLINE)
                .moreColumns(BATCH_SIZE)
                .repeated(profile.headline());
        Stage syscalls = Stage.echo("syscalls", "System calls, counted apart since tracing costs CPU")
                .contestants(EPOLL, URING)
                .points(HEADLINE + " count-syscalls=true")
                .columns(SYSCALLS_PER_REQUEST, BATCH_SIZE)
                .plots(Plot.bars(SYSCALLS_PER_REQUEST))
                .repeated(profile.pick(1, 2, 10));
        Stage halfLoad = Stage.echo("half-load", "Equal offered rate: half the slowest contestant's capacity")
                .contestants(two)
                .contestants(peersInFull)
                .twin(URING)
                .points(HEADLINE + " load-percent=50")
                .openLoop(headline)
                .repeated(profile.primary());
        Stage otherLoads = Stage.echo("other-loads", "Equal offered rates: light and heavy")
                .contestants(three)
                .points(HEADLINE + " load-percent=25,80")
                .openLoop(headline)
                .repeated(profile.pick(0, 1, 4));
        Stage shapes = Stage.echo("shapes", "Other shapes of traffic")
                .contestants(EPOLL, URING)
                .points(profile.pick(
                        List.of("connections=1,4096 payload=128", "connections=16 payload=16384 depth=8"),
                        List.of(
                                "connections=1,16,1024,4096,10000 payload=128",
                                "connections=256 payload=64,1024,16384,65536",
                                "connections=16 payload=16384,65536 depth=8",
                                HEADLINE + " requests-per-connection=1,10")))
                .repeated(profile.pick(1, 1, 2));
        return new Experiment(
                "backends",
                "Does io_uring cut system calls, and with them CPU and latency?",
                List.of(headline, syscalls, halfLoad, otherLoads, shapes),
                List.of(
                        Claim.of(
                                "io_uring cuts system calls at saturation",
                                THREAD_2019,
                                COST_MARGIN,
                                syscalls.ratio(SYSCALLS_PER_REQUEST, URING, EPOLL)
                                        .lower()),
                        Claim.of(
                                "io_uring costs less CPU than our port of Go's netpoller at saturation",
                                INFERRED,
                                COST_MARGIN,
                                headline.ratio(SERVER_CPU_US, URING, EPOLL).lower()),
                        Claim.of(
                                "io_uring costs less CPU than the strongest epoll at saturation",
                                OURS,
                                COST_MARGIN,
                                headline.ratio(SERVER_CPU_US, URING, EPOLL_BEST).lower()),
                        Claim.of(
                                "io_uring costs less CPU than our port of Go's netpoller at an equal offered rate",
                                INFERRED,
                                COST_MARGIN,
                                halfLoad.ratio(SERVER_CPU_US, URING, EPOLL).lower()),
                        Claim.of(
                                "io_uring cuts tail latency at an equal offered rate",
                                INFERRED,
                                TAIL_MARGIN,
                                halfLoad.ratio(P99_US, URING, EPOLL).lower())),
                List.of(
                        Target.of(
                                "uring takes at most 0.50 of the CPU of the JDK's sockets",
                                headline.ratio(SERVER_CPU_US, URING, JDK).atMost(0.50)),
                        Target.of(
                                "epoll takes at most 0.65 of the CPU of the JDK's sockets",
                                headline.ratio(SERVER_CPU_US, EPOLL, JDK).atMost(0.65)),
                        Target.of(
                                "uring makes under 0.1 system calls a request",
                                syscalls.value(SYSCALLS_PER_REQUEST, URING).atMost(0.1))));
    }
}
