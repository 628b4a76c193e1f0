package dev.ringpoll.experiments.catalog;

import static dev.ringpoll.experiments.catalog.Contestants.*;
import static dev.ringpoll.experiments.model.Claim.*;
import static dev.ringpoll.experiments.model.Metric.*;

import dev.ringpoll.experiments.model.Claim;
import dev.ringpoll.experiments.model.Contestant;
import dev.ringpoll.experiments.model.Experiment;
import dev.ringpoll.experiments.model.Metric;
import dev.ringpoll.experiments.model.Plot;
import dev.ringpoll.experiments.model.Profile;
import dev.ringpoll.experiments.model.Stage;
import java.util.List;
import java.util.stream.Stream;

final class Rings {
    private static final Contestant PROVIDED = policy("provided").with("writes=ring");
    private static final Contestant TINY = PROVIDED.variant("tiny-ring", "sq-entries=8 cq-entries=16");
    private static final Contestant LARGE = PROVIDED.variant("large-ring", "sq-entries=1024 cq-entries=4096");
    private static final Contestant RULE = URING.variant(Sizing.RULE, "sized-by-rule=true");

    private Rings() {}

    static Experiment declare(Profile profile) {
        // Were requests in flight capped by the ring, the silent connections' reads would take every slot for good.
        Stage limit = Stage.echo("limit", "Far more reads in flight than the ring has entries")
                .contestants(TINY, LARGE)
                .contestants(profile.pick(List.of(), List.of(LARGE.twin())))
                .points("connections=1024 payload=128 active-percent=25")
                .moreColumns(COUNT_FULL_QUEUES, COUNT_OVERFLOWS)
                .repeated(profile.primary());
        Stage queues = Stage.echo("queues", "Queue sizes at an equal offered rate, steady and in bursts")
                .contestants(PROVIDED)
                .points("connections=1024 payload=128 rate=25000 burst=1,256"
                        + " sq-entries=1,8,64,512 cq-entries=2,16,128,1024,8192")
                .columns(SERVER_CPU_US, WINDOW_P99_US, COUNT_FULL_QUEUES, COUNT_OVERFLOWS, COUNT_NO_BUFFERS)
                .plots(map(SERVER_CPU_US), map(WINDOW_P99_US), map(COUNT_FULL_QUEUES), map(COUNT_OVERFLOWS))
                .repeated(profile.pick(1, 0, 1));
        List<String> unseen = Stream.of(
                        "payload=64 payload-max=16384", "payload=128 work-us=50", "payload=1024 slow-percent=25")
                .limit(profile.pick(1, 3))
                .map(workload -> profile.pick("connections=256 ", "connections=1024 ") + workload)
                .toList();
        Stage screening = Stage.echo(
                        "screening", "Other sizes on workloads that the rule was not fitted to, to pick the best")
                .contestants(
                        URING.variant("small", "sq-entries=16 cq-entries=64 pool-buffers=64"),
                        URING.variant("medium", "sq-entries=256 cq-entries=1024 pool-buffers=1024"),
                        URING.variant("large", "sq-entries=4096 cq-entries=16384 pool-buffers=16384"))
                .points(unseen)
                .repeated(1);
        Contestant best = Contestant.bestOf("best", screening);
        Stage test = Stage.echo(Sizing.TEST_STAGE, "The rule's error: its sizes against each pick, in fresh runs")
                .contestants(best, RULE, URING)
                .points(unseen)
                .moreColumns(COUNT_FULL_QUEUES, COUNT_OVERFLOWS, COUNT_NO_BUFFERS)
                .repeated(profile.primary());
        // So many connections that the rate, and not their number, is what the rule sizes for.
        Stage offered = Stage.echo("offered", "The rule's sizes for a rate, against roomy ones, steady and in bursts")
                .contestants(RULE, URING)
                .points("connections=4096 payload=128 rate=50000 burst=1,256")
                .openLoop()
                .moreColumns(COUNT_FULL_QUEUES, COUNT_OVERFLOWS, COUNT_NO_BUFFERS)
                .repeated(profile.pick(1, 0, 5));
        return new Experiment(
                "rings",
                "Does a ring's size limit the requests in flight, and how large should it be?",
                List.of(limit, queues, fit(profile), screening, test, offered),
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
                        Claim.of(
                                "Sizes from the rule cost at most 5% more CPU than the best, on workloads that it was not fitted to",
                                OURS,
                                COST_MARGIN,
                                test.ratio(SERVER_CPU_US, RULE, best).atMost(1 + COST_MARGIN)),
                        Claim.refutedBy(
                                "A ring cannot be sized without knowing the program: roomy defaults lose to the best sizes",
                                THREAD_2019,
                                COST_MARGIN,
                                test.ratio(SERVER_CPU_US, URING, best).atMost(1 + COST_MARGIN)),
                        Claim.of(
                                "Below saturation, sizes from the rule cost at most 5% more CPU than roomy ones",
                                OURS,
                                COST_MARGIN,
                                offered.ratio(SERVER_CPU_US, RULE, URING).atMost(1 + COST_MARGIN)),
                        Claim.of(
                                "Below saturation, sizes from the rule add at most 25% to the 99th percentile",
                                OURS,
                                TAIL_MARGIN,
                                offered.ratio(WINDOW_P99_US, RULE, URING).atMost(1 + TAIL_MARGIN))));
    }

    private static Stage fit(Profile profile) {
        List<String> ladders = profile.pick(
                List.of("connections=256 %s=16,64,256,1024"),
                List.of(
                        "connections=16 %s=1,4,16,64",
                        "connections=256 %s=4,16,64,256,1024", "connections=4096 %s=16,64,256,1024,4096,16384"));
        return Stage.echo(Sizing.FIT_STAGE, "One size at a time, to find where it starts to cost")
                .contestants(URING)
                .points(Sizing.SIZES.stream()
                        .flatMap(size ->
                                ladders.stream().map(ladder -> "payload=128 " + ladder.replace("%s", size.key())))
                        .toList())
                .moreColumns(REQUESTS_PER_PASS, COUNT_FULL_QUEUES, COUNT_OVERFLOWS, COUNT_NO_BUFFERS)
                .plots(Sizing.SIZES.stream()
                        .map(size -> Plot.heatMap(SERVER_CPU_US, size.key(), "connections"))
                        .toArray(Plot[]::new))
                .repeated(profile.pick(1, 2));
    }

    private static Plot map(Metric metric) {
        return Plot.heatMap(metric, "cq-entries", "sq-entries");
    }
}
