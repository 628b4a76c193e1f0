package dev.ringpoll.conformance;

import java.io.IOException;
import java.util.Random;
import java.util.SplittableRandom;

/** Random calls against {@link ModelRun}'s model. {@code -Dringpoll.seed=N} replays one run. */
class ModelTest {
    private static final int RUNS = 12;

    @EveryConfig
    void randomCallsAgreeWithTheModel(Config config) throws IOException {
        Long replay = Long.getLong("ringpoll.seed");
        for (long seed : replay == null ? new Random().longs(RUNS).toArray() : new long[] {replay}) {
            SplittableRandom random = new SplittableRandom(seed);
            int processors = random.nextInt(1, 3);
            try (Rig rig = random.nextBoolean() ? config.startTiny(processors) : config.start(processors)) {
                ModelRun run = new ModelRun(rig, random);
                try {
                    run.play();
                } catch (AssertionError | IOException | RuntimeException e) {
                    throw new AssertionError(
                            "replay with -Dringpoll.configs=%s -Dringpoll.seed=%d; last steps %s: %s"
                                    .formatted(config, seed, run.lastSteps(), e),
                            e);
                }
            }
        }
    }
}
