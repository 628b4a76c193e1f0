package dev.ringpoll.experiments.model;

import java.time.Duration;
import java.util.Locale;

/** How much time a run spends: the length of a trial, and how often each kind of point is repeated. */
public enum Profile {
    SMOKE,
    QUICK,
    FULL;

    /**
     * @param expectedTrial a planning figure, process start included
     * @param processesToCompare how many {@code compare} gives each contestant
     */
    public record Timing(
            Duration minWarmup,
            Duration maxWarmup,
            Duration measuring,
            Duration expectedTrial,
            int processesToCompare) {}

    /** An HTTP service may be a large application, which takes most of a minute to compile. */
    public Timing timing(Settings point) {
        return point.has(Setting.HTTP)
                ? new Timing(
                        millis(200, 2_000, 3_000),
                        millis(400, 45_000, 120_000),
                        millis(400, 4_000, 8_000),
                        millis(4_000, 70_000, 150_000),
                        pick(2, 5, 10))
                : new Timing(
                        millis(200, 1_000, 1_500),
                        millis(400, 2_500, 3_000),
                        millis(300, 1_000, 1_500),
                        millis(2_500, 4_800, 5_600),
                        pick(2, 12, 20));
    }

    private Duration millis(int smoke, int quick, int full) {
        return Duration.ofMillis(pick(smoke, quick, full));
    }

    public int headline() {
        return pick(1, 3, 6);
    }

    /** For a claim whose effect is expected to lie near its margin. */
    public int close() {
        return pick(1, 3, 10);
    }

    /** For a stage that a claim rests on. */
    public int primary() {
        return pick(1, 3, 5);
    }

    /** For a stage that the paper reports, and that the default run has no time for. */
    public int figure() {
        return pick(1, 0, 5);
    }

    /** For a stage that neither the paper nor the default run needs. */
    public int secondary() {
        return pick(1, 0, 2);
    }

    /** For a stage that explores. */
    public int grid() {
        return pick(1, 1, 2);
    }

    public <T> T pick(T smoke, T quick, T full) {
        return switch (this) {
            case SMOKE -> smoke;
            case QUICK -> quick;
            case FULL -> full;
        };
    }

    public <T> T pick(T coarse, T full) {
        return pick(coarse, coarse, full);
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
