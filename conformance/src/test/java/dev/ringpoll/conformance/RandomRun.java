package dev.ringpoll.conformance;

import dev.ringpoll.IoRuntime;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;

/** A seeded script of random calls, each from a thread of a random kind. {@code -Dringpoll.seed=N} replays one. */
abstract class RandomRun {
    interface Maker {
        RandomRun make(RuntimeFixture fixture, SplittableRandom random) throws IOException;
    }

    final RuntimeFixture fixture;
    final SplittableRandom random;
    private final List<String> steps = new ArrayList<>();

    private int stallPercent;

    RandomRun(RuntimeFixture fixture, SplittableRandom random) {
        this.fixture = fixture;
        this.random = random;
    }

    /** Has a thread get stuck beside some of the calls, so that the processor is handed off at a random moment, and
     * another keep syncing a file. */
    final RandomRun withStalls() {
        stallPercent = 8;
        return this;
    }

    abstract void play() throws IOException;

    static void repeat(int runs, Config config, Maker maker) throws IOException {
        repeat(runs, config, io -> io, maker);
    }

    static void repeat(int runs, Config config, UnaryOperator<IoRuntime.Builder> settings, Maker maker)
            throws IOException {
        Long replay = Long.getLong("ringpoll.seed");
        for (long seed : replay == null ? new Random().longs(runs).toArray() : new long[] {replay}) {
            SplittableRandom random = new SplittableRandom(seed);
            int processors = random.nextInt(1, 3);
            IoRuntime.Builder builder = random.nextBoolean() ? config.builder(Config::tiny) : config.builder();
            if (random.nextBoolean()) {
                builder.spareKeepAlive(Duration.ZERO);
            }
            try (RuntimeFixture fixture = new RuntimeFixture(settings.apply(builder.processors(processors)))) {
                RandomRun run = maker.make(fixture, random);
                try (FileSyncs _ = run.stallPercent > 0 ? new FileSyncs(fixture) : null) {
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
        if (stallsAtTimes(stallPercent)) {
            stall();
        }
        Caller caller = random.nextBoolean() ? Caller.RUNTIME_THREAD : pick(Caller.values());
        return new Task<>(caller.threads(fixture.io), body);
    }

    /** Always false unless the run is {@link #withStalls}. */
    final boolean stallsAtTimes(int percent) {
        return stallPercent > 0 && random.nextInt(100) < percent;
    }

    final void stall() {
        note("stall");
        Task<Void> _ = random.nextBoolean() ? Stall.untilHandoff(fixture) : Stall.endingAtHandoff(fixture);
    }

    @SafeVarargs
    final <T> T pick(T... choices) {
        return choices[random.nextInt(choices.length)];
    }

    final void note(String step) {
        steps.add(step);
    }
}
