package dev.ringpoll.experiments.catalog;

import static dev.ringpoll.experiments.catalog.Catalog.HEADLINE;
import static dev.ringpoll.experiments.catalog.Claim.*;
import static dev.ringpoll.experiments.catalog.Contestant.*;
import static dev.ringpoll.experiments.catalog.Metric.*;

import java.util.List;

final class Sharding {
    /** Two for the server and two for the generator. */
    private static final int CPUS_TO_SHOW_CONTENTION = 4;

    private static final Contestant SHARDED = EPOLL.variant("epoll-per-processor", "epoll-per-processor=true");

    private Sharding() {}

    static Experiment declare(Profile profile, int cpus) {
        int processors = Math.max(2, cpus / 2);
        String point = HEADLINE + " processors=" + processors;
        Stage saturated = Stage.echo("saturated", "One shared poller, or one for each processor")
                .contestants(EPOLL, SHARDED, URING)
                .twin(URING)
                .points(point)
                .moreColumns(STEALS_PER_REQUEST, MIN_PROCESSOR_SHARE_PERCENT)
                .repeated(profile.primary());
        Stage waking = Stage.echo("waking", "Low load, where most requests wake a sleeping processor")
                .contestants(profile.pick(List.of(EPOLL, URING), List.of(EPOLL, SHARDED, URING)))
                .twin(URING)
                .points(point + " rate=1000")
                .openLoop()
                .moreColumns(WAKEUPS_PER_REQUEST)
                .repeated(profile.primary());
        Stage skewed = Stage.echo(
                        "skewed", "Most requests on a tenth of the connections, while reads on the others expire")
                .contestants(EPOLL, SHARDED, URING)
                .points(point + " skew-percent=90 load-percent=50 deadline-ms=" + profile.pick("20", "20,30000"))
                .openLoop(saturated)
                .columns(SERVER_CPU_US, P50_US, P99_US, STEALS_PER_REQUEST, CROSS_RING_CANCELS_PER_REQUEST)
                .repeated(profile.pick(1, 1, 2));
        double fairPercent = 100.0 / processors;
        return new Experiment(
                "sharding",
                "What does a poller for each processor cost in wake-ups, and gain in contention?",
                List.of(saturated, waking, skewed),
                List.of(
                        Claim.refutedBy(
                                "A ring per processor complicates sleep and wake-up: at low load it answers later",
                                THREAD_2019,
                                TAIL_MARGIN,
                                waking.ratio(P50_US, URING, EPOLL).atMost(1 + TAIL_MARGIN)),
                        Claim.of(
                                        "Gains credited to io_uring come from not sharing a poller",
                                        inferredFrom("golang/go#65064"),
                                        COST_MARGIN,
                                        saturated
                                                .ratio(SERVER_CPU_US, SHARDED, EPOLL)
                                                .lower(),
                                        saturated
                                                .ratio(SERVER_CPU_US, URING, SHARDED)
                                                .atLeast(1 / (1 + COST_MARGIN)))
                                .needsCpus(CPUS_TO_SHOW_CONTENTION)),
                List.of(Target.of(
                        "Every processor serves the connections that one accepted: at least a fifth of a fair share",
                        saturated.value(MIN_PROCESSOR_SHARE_PERCENT, EPOLL).atLeast(fairPercent / 5),
                        saturated.value(MIN_PROCESSOR_SHARE_PERCENT, URING).atLeast(fairPercent / 5))));
    }
}
