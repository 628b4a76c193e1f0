package dev.ringpoll.experiments.catalog;

import static dev.ringpoll.experiments.catalog.Contestants.*;
import static dev.ringpoll.experiments.catalog.Contestants.URING;
import static dev.ringpoll.experiments.model.Claim.*;
import static dev.ringpoll.experiments.model.Metric.*;
import static dev.ringpoll.experiments.model.Metric.REQUESTS_PER_S;
import static dev.ringpoll.experiments.model.Metric.SERVER_CPU_US;

import dev.ringpoll.experiments.model.Claim;
import dev.ringpoll.experiments.model.Contestant;
import dev.ringpoll.experiments.model.Experiment;
import dev.ringpoll.experiments.model.Plot;
import dev.ringpoll.experiments.model.Profile;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Stage;
import java.util.List;
import java.util.stream.Stream;

public final class Rings {
    /** The stage whose points each lower one of the sizes, and leave the others alone. */
    public static final String FIT = "fit";

    public static final List<Setting> SIZES = List.of(Setting.SQ_ENTRIES, Setting.CQ_ENTRIES, Setting.POOL_BUFFERS);

    private static final String LARGE_SIZES = "sq-entries=4096 cq-entries=16384 pool-buffers=16384";
    private static final Contestant PROVIDED = onEqualTerms("provided");
    private static final Contestant TINY = PROVIDED.variant("tiny-ring", "sq-entries=8 cq-entries=16");
    private static final Contestant LARGE = PROVIDED.variant("large-ring", "sq-entries=1024 cq-entries=4096");

    private Rings() {}

    static Experiment declare(Profile profile) {
        // Were requests in flight capped by the ring, the silent connections' reads would take every slot for good.
        Stage limit = Stage.echo("limit", "Far more reads in flight than the ring has entries")
                .contestants(TINY, LARGE)
                .contestants(profile.pick(List.of(), List.of(LARGE.twin())))
                .points("connections=1024 payload=128 active-percent=25")
                .moreColumns(COUNT_FULL_QUEUES, COUNT_OVERFLOWS)
                .repeated(profile.primary());
        List<String> unseen = Stream.of(
                        "payload=64 payload-max=16384", "payload=128 work-us=50", "payload=1024 slow-percent=25")
                .limit(profile.pick(1, 3))
                .map(workload -> profile.pick("connections=256 ", "connections=1024 ") + workload)
                .toList();
        Stage screening = Stage.echo("screening", "Named sizes on other workloads, to pick the best")
                .contestants(
                        URING.variant("small", "sq-entries=16 cq-entries=64 pool-buffers=64"),
                        URING.variant("medium", "sq-entries=256 cq-entries=1024 pool-buffers=1024"),
                        URING.variant("large", LARGE_SIZES))
                .points(unseen)
                .repeated(1);
        Contestant best = Contestant.bestOf("best", screening);
        Stage test = Stage.echo("test", "A ring that sizes itself against each pick, in fresh runs")
                .contestants(best, URING)
                .points(unseen)
                .moreColumns(COUNT_FULL_QUEUES, COUNT_OVERFLOWS, COUNT_NO_BUFFERS)
                .repeated(profile.primary());
        Stage bursts = Stage.echo("bursts", "What finding its own size costs a ring in bursts")
                .contestants(URING.variant("large", LARGE_SIZES), URING)
                .points("connections=4096 payload=128 rate=50000 burst=4096")
                .openLoop()
                .moreColumns(COUNT_RESIZES, COUNT_OVERFLOWS, COUNT_NO_BUFFERS, NATIVE_BUFFER_BYTES)
                .repeated(profile.secondary());
        return new Experiment(
                "rings",
                "Does a ring's size limit the requests in flight, and how large should it be?",
                List.of(limit, fit(profile), screening, test, bursts),
                List.of(
                        Claim.of(
                                        "A ring fixes the number of concurrent requests, so reads beyond it starve",
                                        THREAD_2019,
                                        COST_MARGIN,
                                        limit.ratio(REQUESTS_PER_S, TINY, LARGE).atMost(0.1))
                                .trueOfEarlyKernels(),
                        Claim.of(
                                "A ring that is too small for its program costs CPU",
                                INFERRED,
                                COST_MARGIN,
                                limit.ratio(SERVER_CPU_US, TINY, LARGE).higher()),
                        Claim.refutedBy(
                                "A ring cannot be sized without knowing the program: the default loses to the best sizes",
                                THREAD_2019,
                                COST_MARGIN,
                                test.ratio(SERVER_CPU_US, URING, best).atMost(1 + COST_MARGIN))));
    }

    private static Stage fit(Profile profile) {
        List<String> ladders = profile.pick(
                List.of("connections=256 %s=16,64,256,1024"),
                List.of(
                        "connections=256 %s=4,16,64,256,1024",
                        "connections=4096 %s=16,256,1024,16384", "connections=256 rate=50000 burst=16 %s=1,4,16,256"));
        return Stage.echo(FIT, "One size at a time, to find where it starts to cost")
                .contestants(profile.pick(List.of(URING), List.of(URING, COOPERATIVE)))
                .points(SIZES.stream()
                        .flatMap(size ->
                                ladders.stream().map(ladder -> "payload=128 " + ladder.replace("%s", size.key())))
                        .toList())
                .moreColumns(REQUESTS_PER_PASS, COUNT_FULL_QUEUES, COUNT_OVERFLOWS, COUNT_NO_BUFFERS)
                .plots(SIZES.stream()
                        .map(size -> Plot.heatMap(SERVER_CPU_US, size.key(), "connections"))
                        .toArray(Plot[]::new))
                .repeated(profile.pick(1, 2));
    }
}
