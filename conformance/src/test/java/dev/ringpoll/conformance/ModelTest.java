package dev.ringpoll.conformance;

import java.io.IOException;

/** Random calls against an oracle. {@code -Dringpoll.runs=N} sets how many scripts each configuration plays. */
class ModelTest {
    private static final int RUNS = Integer.getInteger("ringpoll.runs", 12);

    @EveryConfig
    void randomCallsAgreeWithTheModel(Config config) throws IOException {
        RandomRun.repeat(RUNS, config, ModelRun::new);
    }

    @EveryPolicy
    void randomFileCallsAgreeWithFileChannel(Config config) throws IOException {
        RandomRun.repeat(Math.ceilDiv(RUNS, 2), config, FileModelRun::new);
    }
}
