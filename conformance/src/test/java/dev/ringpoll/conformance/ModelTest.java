package dev.ringpoll.conformance;

import java.io.IOException;
import java.time.Duration;

/** Random calls against an oracle. {@code -Dringpoll.runs=N} sets how many scripts each configuration plays. */
class ModelTest {
    private static final int RUNS = Integer.getInteger("ringpoll.runs", Boolean.getBoolean("ringpoll.all") ? 12 : 4);

    @EveryConfig
    void randomCallsAgreeWithTheModel(Config config) throws IOException {
        RandomRun.repeat(RUNS, config, ModelRun::new);
    }

    @RescueTest.EveryDeferredRing
    void randomCallsAgreeWithTheModelThroughRescues(Config config) throws IOException {
        RandomRun.repeat(
                Math.ceilDiv(RUNS, 2), config, (fixture, random) -> new ModelRun(fixture, random).withStalls());
        RandomRun.repeat(
                Math.ceilDiv(RUNS, 6), config, (fixture, random) -> new FileModelRun(fixture, random).withStalls());
    }

    @EveryBackend
    void randomCallsAgreeWithTheModelUnderABatchWindow(Config config) throws IOException {
        RandomRun.repeat(RUNS, config, io -> io.batchWindow(Duration.ofNanos(200_000)), ModelRun::new);
    }

    @EveryBackend
    void randomCallsAgreeWithTheModelWithWriteBehind(Config config) throws IOException {
        RandomRun.repeat(RUNS, config, io -> io.writeBehind(true), ModelRun::new);
    }

    @EveryConfig
    void writesBehindFromManyThreadsArriveWholeAndInOrder(Config config) throws IOException {
        RandomRun.repeat(
                Math.ceilDiv(RUNS, 4),
                config,
                io -> io.writeBehind(true),
                (fixture, random) -> new WriteBehindRun(fixture, random).withStalls());
    }

    @GroupingTest.EveryGroupingBackend
    void groupedRepliesArriveExactlyWhateverEndsTheirConnection(Config config) throws IOException {
        RandomRun.repeat(
                Math.ceilDiv(RUNS, 4), config, (fixture, random) -> new ExchangeRun(fixture, random).withStalls());
        RandomRun.repeat(Math.ceilDiv(RUNS, 12), config, io -> io.writeBehind(true), ExchangeRun::new);
    }

    @EveryPolicy
    void randomFileCallsAgreeWithFileChannel(Config config) throws IOException {
        RandomRun.repeat(Math.ceilDiv(RUNS, 2), config, FileModelRun::new);
    }
}
