package dev.ringpoll.conformance;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;

/** A seeded script of random calls, each from a thread of a random kind. {@code -Dringpoll.seed=N} replays one. */
abstract class RandomRun {
    interface Maker {
        RandomRun make(Rig rig, SplittableRandom random) throws IOException;
    }

    final Rig rig;
    final SplittableRandom random;
    private final List<String> steps = new ArrayList<>();

    RandomRun(Rig rig, SplittableRandom random) {
        this.rig = rig;
        this.random = random;
    }

    abstract void play() throws IOException;

    static void repeat(int runs, Config config, Maker maker) throws IOException {
        Long replay = Long.getLong("ringpoll.seed");
        for (long seed : replay == null ? new Random().longs(runs).toArray() : new long[] {replay}) {
            SplittableRandom random = new SplittableRandom(seed);
            int processors = random.nextInt(1, 3);
            try (Rig rig = random.nextBoolean() ? config.startTiny(processors) : config.start(processors)) {
                RandomRun run = maker.make(rig, random);
                try {
                    run.play();
                } catch (AssertionError | IOException | RuntimeException e) {
                    List<String> last = run.steps.subList(Math.max(0, run.steps.size() - 12), run.steps.size());
                    throw new AssertionError(
                            "replay with -Dringpoll.configs=%s -Dringpoll.seed=%d; last steps %s: %s"
                                    .formatted(config, seed, last, e),
                            e);
                }
            }
        }
    }

    final <T> Task<T> start(Task.Body<T> body) {
        Caller caller = random.nextBoolean() ? Caller.RUNTIME_THREAD : pick(Caller.values());
        return new Task<>(caller.threads(rig.io), body);
    }

    @SafeVarargs
    final <T> T pick(T... choices) {
        return choices[random.nextInt(choices.length)];
    }

    final void note(String step) {
        steps.add(step);
    }
}
