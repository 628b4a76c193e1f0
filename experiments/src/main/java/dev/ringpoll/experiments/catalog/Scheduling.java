package dev.ringpoll.experiments.catalog;

import static dev.ringpoll.experiments.catalog.Catalog.HEADLINE;
import static dev.ringpoll.experiments.catalog.Contestants.COOPERATIVE;
import static dev.ringpoll.experiments.catalog.Contestants.EPOLL;
import static dev.ringpoll.experiments.catalog.Contestants.HYBRID;
import static dev.ringpoll.experiments.catalog.Contestants.JDK;
import static dev.ringpoll.experiments.catalog.Contestants.URING;
import static dev.ringpoll.experiments.catalog.Contestants.policy;
import static dev.ringpoll.experiments.model.Claim.COSTS_LESS;
import static dev.ringpoll.experiments.model.Claim.COSTS_MORE;
import static dev.ringpoll.experiments.model.Claim.COST_MARGIN;
import static dev.ringpoll.experiments.model.Claim.OURS;
import static dev.ringpoll.experiments.model.Claim.TAIL_MARGIN;
import static dev.ringpoll.experiments.model.Metric.BYTES_PER_CONNECTION;
import static dev.ringpoll.experiments.model.Metric.COUNT_CANCELS;
import static dev.ringpoll.experiments.model.Metric.COUNT_HANDOFFS;
import static dev.ringpoll.experiments.model.Metric.COUNT_RESCUES;
import static dev.ringpoll.experiments.model.Metric.HEAP_BYTES_PER_CONNECTION;
import static dev.ringpoll.experiments.model.Metric.IDLE_CPU_PERCENT;
import static dev.ringpoll.experiments.model.Metric.LAG_P99_US;
import static dev.ringpoll.experiments.model.Metric.MIN_PROCESSOR_SHARE_PERCENT;
import static dev.ringpoll.experiments.model.Metric.P50_US;
import static dev.ringpoll.experiments.model.Metric.P999_US;
import static dev.ringpoll.experiments.model.Metric.P99_US;
import static dev.ringpoll.experiments.model.Metric.PARKED_NATIVE_BYTES;
import static dev.ringpoll.experiments.model.Metric.PEAK_HEAP_BYTES;
import static dev.ringpoll.experiments.model.Metric.REMOTE_POSTS_PER_REQUEST;
import static dev.ringpoll.experiments.model.Metric.REPLACEMENT_US;
import static dev.ringpoll.experiments.model.Metric.REQUESTS_PER_S;
import static dev.ringpoll.experiments.model.Metric.RSS_BYTES_PER_CONNECTION;
import static dev.ringpoll.experiments.model.Metric.SERVER_CPU_US;
import static dev.ringpoll.experiments.model.Metric.STEALS_PER_REQUEST;
import static dev.ringpoll.experiments.model.Metric.THREADS;
import static dev.ringpoll.experiments.model.Metric.TIMEOUTS;
import static dev.ringpoll.experiments.model.Metric.WAKEUPS_PER_REQUEST;
import static dev.ringpoll.experiments.model.Metric.WINDOW_P50_US;

import dev.ringpoll.experiments.model.Claim;
import dev.ringpoll.experiments.model.Comparison;
import dev.ringpoll.experiments.model.Contestant;
import dev.ringpoll.experiments.model.Experiment;
import dev.ringpoll.experiments.model.Plot;
import dev.ringpoll.experiments.model.Profile;
import dev.ringpoll.experiments.model.Source;
import dev.ringpoll.experiments.model.Stage;
import dev.ringpoll.experiments.model.Workload;
import java.util.List;
import java.util.stream.Stream;

/** What a ring for each processor asks of a scheduler: wake-ups, handoff, deadlines, and threads that wait. */
final class Scheduling {
    /** Two for the server and two for the generator. */
    private static final int CPUS_TO_SHOW_CONTENTION = 4;

    /** A light rate, so that latency comes from the stall and not from a queue. */
    private static final String STALLED = "connections=256 payload=128 rate=4000 stall-every-ms=250";

    /** Without a handoff the tail is as long as the stall, some ten times epoll's. */
    private static final double COMPARABLE_TAIL = 1.5;

    private static final Contestant CALLER = policy("caller");
    private static final Contestant SHARDED = EPOLL.variant("epoll-per-processor", "epoll-per-processor=true");
    private static final Contestant EPOLL_MOVING = EPOLL.variant("epoll-deadline", "deadline-ms=30000");
    private static final Contestant URING_MOVING = URING.variant("uring-deadline", "deadline-ms=30000");

    private Scheduling() {}

    static Experiment declare(Profile profile, int cpus) {
        String several = HEADLINE + " processors=" + Math.max(2, cpus / 2);
        Stage processors = Stage.echo("processors", "One shared poller, or one for each processor")
                .contestants(EPOLL, SHARDED, URING)
                .points(several)
                .moreColumns(STEALS_PER_REQUEST, REMOTE_POSTS_PER_REQUEST, MIN_PROCESSOR_SHARE_PERCENT)
                .repeated(profile.primary());
        Stage packing = Stage.echo("packing", "Eight processors against one, for quick handlers and for slow ones")
                .contestants(
                        EPOLL,
                        EPOLL.variant("epoll-8", "processors=8"),
                        HYBRID,
                        HYBRID.variant("hybrid-8", "processors=8"),
                        URING,
                        URING.variant("uring-8", "processors=8"))
                .points(HEADLINE + " work-us=0,200")
                .moreColumns(STEALS_PER_REQUEST)
                .repeated(profile.grid());
        Stage waking = Stage.echo("waking", "Low load, where most requests wake a sleeping processor")
                .contestants(EPOLL, URING)
                .points(several + " rate=1000")
                .openLoop()
                .moreColumns(WAKEUPS_PER_REQUEST)
                .repeated(profile.primary());
        Stage stalls = stalled("stalls", "One thread holds the processor: spinning, asleep or uninterruptible")
                .contestants(EPOLL, HYBRID, URING, COOPERATIVE, CALLER)
                .points(STALLED + " stall=vfork,spin,sleep stall-ms=100")
                .repeated(profile.headline());
        Stage lengths = stalled("lengths", "Short and long stalls, rare and recurring, on few connections and on many")
                .contestants(EPOLL, HYBRID, URING, COOPERATIVE)
                .points(
                        "connections=16,9000 payload=128 rate=4000 stall=vfork stall-ms=300 stall-every-ms=1000",
                        "connections=256 payload=128 rate=4000 stall=spin stall-ms=1 stall-every-ms=5",
                        "connections=16,9000 payload=128 stall=sleep stall-ms=20 stall-every-ms=50")
                .moreColumns(REQUESTS_PER_S)
                .repeated(profile.figure());
        Stage slow = stalled("long-turns", "One thread computes for 8 ms in every 10, beside a second processor")
                .contestants(JDK, EPOLL, HYBRID, URING)
                .points("connections=64 payload=128 rate=1000 processors=2 stall=spin stall-ms=8 stall-every-ms=10")
                .repeated(profile.grid());
        Stage handoff = stalled("handoff", "A stall without handoff, and on a ring that a kernel thread polls")
                .contestants(
                        EPOLL.variant("epoll-no-handoff", "handoff=false"),
                        URING.variant("uring-no-handoff", "handoff=false"),
                        URING.variant("uring-sqpoll", "ring=sqpoll"))
                .points(STALLED + " stall=spin stall-ms=100")
                .repeated(profile.pick(1, 1, 5));
        Stage prices = Stage.echo(
                        "prices",
                        "The price of a ring that can be taken over, and of a deadline that moves on every read")
                .contestants(EPOLL, EPOLL_MOVING, URING, URING_MOVING, COOPERATIVE)
                .twin(URING)
                .points(HEADLINE)
                .repeated(profile.primary());
        Stage expiring = Stage.echo("expiring", "Half of the connections time out, over and over")
                .contestants(EPOLL, URING)
                .points(HEADLINE + " deadline-ms=10 active-percent=50")
                .moreColumns(TIMEOUTS, COUNT_CANCELS)
                .repeated(profile.primary());
        Stage parked = Stage.of(
                        Workload.PARKED,
                        "parked",
                        "What a connection costs while it waits, without the caller's buffer")
                .contestants(JDK, EPOLL, URING)
                .points("connections=10,9000")
                .columns(BYTES_PER_CONNECTION, HEAP_BYTES_PER_CONNECTION, RSS_BYTES_PER_CONNECTION)
                .moreColumns(PARKED_NATIVE_BYTES, THREADS, IDLE_CPU_PERCENT)
                .plots(Plot.bars(BYTES_PER_CONNECTION), Plot.bars(THREADS))
                .repeated(profile.pick(1, 2, 5));
        Stage programs = Stage.of(
                        Workload.PROGRAM,
                        "programs",
                        "Programs without I/O, beside the JDK's scheduler on the same CPUs")
                .contestants(JDK, HYBRID)
                .points("processors=" + cpus
                        + " program=tree,ping-pong,queue,lock,monitor,pool,sleeps,timed-waits,burst,mixed")
                .columns(REQUESTS_PER_S, SERVER_CPU_US, PEAK_HEAP_BYTES)
                .plots(Plot.bars(REQUESTS_PER_S), Plot.bars(SERVER_CPU_US))
                .repeated(profile.grid());
        return new Experiment(
                "scheduling",
                "Does a ring for each processor fit a scheduler as well as readiness does?",
                List.of(
                        stalls,
                        lengths,
                        slow,
                        handoff,
                        processors,
                        packing,
                        waking,
                        prices,
                        expiring,
                        parked,
                        programs),
                List.of(
                        Claim.of(
                                "A ring for each processor, with sleep, wake-up and handoff, is complicated but may be doable",
                                Comments.TAYLOR_ON_HANDOFF,
                                TAIL_MARGIN,
                                waking.ratio(WINDOW_P50_US, URING, EPOLL).atMost(1 + TAIL_MARGIN),
                                stalls.ratio(P99_US, URING, EPOLL).atMost(COMPARABLE_TAIL)),
                        Claim.of(
                                        "Gains credited to io_uring come from not sharing a poller",
                                        new Source(Source.Kind.OTHER_GO_ISSUE, "golang/go#65064", true),
                                        COST_MARGIN,
                                        processors
                                                .ratio(SERVER_CPU_US, SHARDED, EPOLL)
                                                .lower(),
                                        processors
                                                .ratio(SERVER_CPU_US, URING, SHARDED)
                                                .atLeast(COSTS_LESS))
                                .needsCpus(CPUS_TO_SHOW_CONTENTION),
                        Claim.refutedBy(
                                "Threads must coordinate their access to a ring",
                                Comments.TAYLOR_2019,
                                COST_MARGIN,
                                processors
                                        .value(REMOTE_POSTS_PER_REQUEST, URING)
                                        .atMost(0.01)),
                        Claim.of(
                                "Deadlines are a complication that can be overcome",
                                Comments.ACLN0,
                                COST_MARGIN,
                                prices.ratio(SERVER_CPU_US, URING_MOVING, EPOLL_MOVING)
                                        .atMost(COSTS_MORE),
                                expiring.ratio(SERVER_CPU_US, URING, EPOLL).atMost(COSTS_MORE)),
                        Claim.of(
                                "A ring that holds the caller's buffer cannot be rescued from an uninterruptible call",
                                OURS,
                                TAIL_MARGIN,
                                stalls.ratio(P99_US, CALLER, URING)
                                        .at("stall=vfork")
                                        .higher()),
                        Claim.of(
                                "A ring that any thread may enter costs more CPU than a deferred one",
                                OURS,
                                COST_MARGIN,
                                prices.ratio(SERVER_CPU_US, COOPERATIVE, URING).atLeast(COSTS_MORE)),
                        Claim.of(
                                "Waiting costs no threads",
                                OURS,
                                TAIL_MARGIN,
                                Stream.of(EPOLL, URING)
                                        .map(it -> parked.ratio(THREADS, it, it)
                                                .at("connections=9000")
                                                .against(parked.points().getFirst())
                                                .atMost(1 + TAIL_MARGIN))
                                        .toArray(Comparison[]::new))));
    }

    /** A stall is rare by design, so it shows in the percentiles of a whole run. */
    private static Stage.Builder stalled(String name, String title) {
        return Stage.echo(name, title)
                .columns(P99_US, P50_US, P999_US, LAG_P99_US, SERVER_CPU_US)
                .moreColumns(COUNT_HANDOFFS, COUNT_RESCUES, REPLACEMENT_US)
                .plots(Plot.percentiles());
    }
}
