package dev.ringpoll.experiments.catalog;

import static dev.ringpoll.experiments.catalog.Claim.*;
import static dev.ringpoll.experiments.catalog.Claim.INFERRED;
import static dev.ringpoll.experiments.catalog.Contestant.*;
import static dev.ringpoll.experiments.catalog.Metric.*;

import java.util.List;
import java.util.stream.Stream;

final class Rings {
    private static final Contestant PROVIDED = policy("provided").with("writes=ring");
    private static final Contestant TINY = PROVIDED.variant("tiny-ring", "sq-entries=8 cq-entries=16");
    private static final Contestant LARGE = PROVIDED.variant("large-ring", "sq-entries=1024 cq-entries=4096");
    private static final Contestant SMALLEST = PROVIDED.variant("smallest-ring", "sq-entries=1 cq-entries=2");

    private Rings() {}

    static Experiment declare(Profile profile) {
        // Were requests in flight capped by the ring, the silent connections' reads would take every slot for good.
        Stage limit = Stage.echo("limit", "Far more reads in flight than the ring has entries")
                .contestants(TINY, LARGE)
                .twin(LARGE)
                .points("connections=1024 payload=128 active-percent=25")
                .moreColumns(COUNT_FULL_QUEUES, COUNT_OVERFLOWS)
                .repeated(profile.primary());
        Stage capacity = Stage.echo("capacity", "Capacity of the smallest ring, which sets the offered rates")
                .contestants(SMALLEST)
                .points("connections=16,1024 payload=128")
                .moreColumns(COUNT_FULL_QUEUES, COUNT_OVERFLOWS)
                .plots()
                .repeated(profile.pick(1, 1, 3));
        String sizes = profile.pick(
                " sq-entries=1,256 cq-entries=2,256,4096",
                " sq-entries=1,8,64,512,4096 cq-entries=2,16,128,1024,8192,65536");
        Stream<String> traffic = Stream.of("connections=16 burst=1", "connections=1024 burst=1,256");
        Stage queues = Stage.echo("queues", "Queue sizes, for few and many reads in flight, steady and in bursts")
                .contestants(PROVIDED)
                .points(traffic.map(shape -> shape + " payload=128 load-percent=50" + sizes)
                        .toList())
                .openLoop(capacity)
                .columns(SERVER_CPU_US, P999_US, BATCH_SIZE, COUNT_FULL_QUEUES, COUNT_OVERFLOWS, COUNT_NO_BUFFERS)
                .plots(map(SERVER_CPU_US), map(P999_US), map(COUNT_FULL_QUEUES), map(COUNT_OVERFLOWS))
                .repeated(profile.grid());
        Stage pool = Stage.echo("pool", "Pool size")
                .contestants(PROVIDED)
                .points("connections=1024 payload=128 pool-buffers=" + profile.pick("8,1024", "1,8,64,256,1024,4096"))
                .moreColumns(COUNT_NO_BUFFERS, COUNT_FALLBACKS)
                .plots(Plot.bars(SERVER_CPU_US), Plot.bars(COUNT_NO_BUFFERS))
                .repeated(profile.pick(1, 1, 3));
        return new Experiment(
                "rings",
                "Does a ring's size limit the requests in flight, and what does a wrong size cost?",
                List.of(limit, capacity, queues, pool),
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
                                limit.ratio(SERVER_CPU_US, TINY, LARGE).higher())),
                List.of());
    }

    private static Plot map(Metric metric) {
        return Plot.heatMap(metric, "cq-entries", "sq-entries");
    }
}
