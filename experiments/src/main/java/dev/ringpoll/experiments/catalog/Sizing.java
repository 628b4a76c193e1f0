package dev.ringpoll.experiments.catalog;

import static dev.ringpoll.experiments.catalog.Claim.*;
import static dev.ringpoll.experiments.catalog.Claim.THREAD_2019;
import static dev.ringpoll.experiments.catalog.Contestant.*;
import static dev.ringpoll.experiments.catalog.Metric.*;

import java.util.List;

/** Fits the sizing rule to ladders of sizes, and then tries it on workloads that it was not fitted to. */
public final class Sizing {
    public static final String NAME = "sizing";
    public static final String FIT_STAGE = "fit";
    public static final String TEST_STAGE = "test";

    /** The contestant of the test stage that the rule sizes. */
    public static final String RULE = "rule";

    /** A contestant with this flag gets the sizes that the rule gives for the point. */
    public static final String BY_RULE = "sized-by-rule";

    /** The settings that the rule chooses. A point of the fit sets one of them, and leaves the others roomy. */
    public static final List<String> SIZES = List.of("sq-entries", "cq-entries", "pool-buffers");

    private Sizing() {}

    static Experiment declare(Profile profile) {
        List<String> ladders = profile.pick(
                List.of(
                        "connections=16 %s=1,4,16,64",
                        "connections=256 %s=4,16,64,256,1024", "connections=4096 %s=16,64,256,1024,4096"),
                List.of(
                        "connections=16 %s=1,2,4,8,16,64",
                        "connections=256 %s=4,16,32,64,128,256,1024",
                        "connections=4096 %s=16,64,256,512,1024,2048,4096,16384"));
        Stage fit = Stage.echo(FIT_STAGE, "One size at a time, to find where it starts to cost")
                .contestants(URING)
                .points(SIZES.stream()
                        .flatMap(size -> ladders.stream().map(ladder -> "payload=128 " + ladder.replace("%s", size)))
                        .toList())
                .moreColumns(BATCH_SIZE, COUNT_FULL_QUEUES, COUNT_OVERFLOWS, COUNT_NO_BUFFERS)
                .plots(SIZES.stream()
                        .map(size -> Plot.heatMap(SERVER_CPU_US, size, "connections"))
                        .toArray(Plot[]::new))
                .repeated(profile.pick(1, 2, 3));

        List<String> unseen = List.of(
                "connections=1024 payload=64 payload-max=16384",
                "connections=1024 payload=128 work-us=50",
                "connections=1024 payload=1024 slow-percent=25");
        Stage screening = Stage.echo("screening", "Other sizes on the unseen workloads, to pick the best")
                .contestants(
                        URING.variant("small", "sq-entries=16 cq-entries=64 pool-buffers=64"),
                        URING.variant("medium", "sq-entries=256 cq-entries=1024 pool-buffers=1024"),
                        URING.variant("large", "sq-entries=4096 cq-entries=16384 pool-buffers=16384"))
                .points(unseen)
                .repeated(profile.pick(1, 1, 2));

        Contestant rule = URING.variant(RULE, BY_RULE + "=true");
        Contestant best = bestOf("best", screening);
        Stage test = Stage.echo(TEST_STAGE, "The rule's error: its sizes against each pick, in fresh runs")
                .contestants(best, rule, URING)
                .twin(rule)
                .points(unseen)
                .moreColumns(COUNT_FULL_QUEUES, COUNT_OVERFLOWS, COUNT_NO_BUFFERS)
                .repeated(profile.pick(1, 5, 10));

        // So many connections that the rate, and not their number, is what the rule sizes for.
        String many = "connections=4096 payload=128";
        Stage capacity = Stage.echo("capacity", "The default's capacity, which sets the offered rate")
                .contestants(URING)
                .points(many)
                .plots()
                .repeated(profile.pick(1, 1, 3));
        Stage offered = Stage.echo("offered", "The rule's sizes for a rate, against roomy ones, steady and in bursts")
                .contestants(rule, URING)
                .twin(URING)
                .points(many + " load-percent=50 burst=1,256")
                .openLoop(capacity)
                .moreColumns(COUNT_FULL_QUEUES, COUNT_OVERFLOWS, COUNT_NO_BUFFERS)
                .repeated(profile.pick(1, 2, 10));

        return new Experiment(
                NAME,
                "Can a ring be sized from the number of connections alone?",
                List.of(fit, screening, test, capacity, offered),
                List.of(
                        Claim.of(
                                "Sizes from the rule cost at most 5% more CPU than the best, on workloads that it was not fitted to",
                                OURS,
                                COST_MARGIN,
                                test.ratio(SERVER_CPU_US, rule, best).atMost(1 + COST_MARGIN)),
                        Claim.refutedBy(
                                "A ring cannot be sized without knowing the program: roomy defaults lose to the best sizes",
                                THREAD_2019,
                                COST_MARGIN,
                                test.ratio(SERVER_CPU_US, URING, best).atMost(1 + COST_MARGIN)),
                        Claim.of(
                                "At half load, sizes from the rule cost at most 5% more CPU than roomy ones",
                                OURS,
                                COST_MARGIN,
                                offered.ratio(SERVER_CPU_US, rule, URING).atMost(1 + COST_MARGIN)),
                        Claim.of(
                                "At half load, sizes from the rule add at most 25% to the 99th percentile",
                                OURS,
                                TAIL_MARGIN,
                                offered.ratio(P99_US, rule, URING).atMost(1 + TAIL_MARGIN))),
                List.of());
    }
}
