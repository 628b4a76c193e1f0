package dev.ringpoll.experiments.catalog;

import java.time.Duration;
import java.util.Locale;

/** How much time a run spends: the length of a trial, and how often each kind of point is repeated. */
public enum Profile {
    SMOKE(200, 400, 300, 1_800),
    QUICK(1_000, 2_500, 1_000, 3_600),
    FULL(2_000, 5_000, 2_000, 5_500);

    private final Duration minWarmup;
    private final Duration maxWarmup;
    private final Duration window;
    private final Duration expectedTrial;

    Profile(long minWarmupMillis, long maxWarmupMillis, long windowMillis, long expectedTrialMillis) {
        minWarmup = Duration.ofMillis(minWarmupMillis);
        maxWarmup = Duration.ofMillis(maxWarmupMillis);
        window = Duration.ofMillis(windowMillis);
        expectedTrial = Duration.ofMillis(expectedTrialMillis);
    }

    public Duration minWarmup() {
        return minWarmup;
    }

    public Duration maxWarmup() {
        return maxWarmup;
    }

    public Duration window() {
        return window;
    }

    /** A planning figure for one trial, process start included. */
    public Duration expectedTrial() {
        return expectedTrial;
    }

    int headline() {
        return pick(1, 5, 10);
    }

    int primary() {
        return pick(1, 3, 10);
    }

    int grid() {
        return 1;
    }

    /** For a grid that smoke leaves out. */
    int extra() {
        return pick(0, 1, 1);
    }

    <T> T pick(T smoke, T quick, T full) {
        return switch (this) {
            case SMOKE -> smoke;
            case QUICK -> quick;
            case FULL -> full;
        };
    }

    <T> T pick(T coarse, T full) {
        return pick(coarse, coarse, full);
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
