package dev.ringpoll.experiments.model;

import java.time.Duration;
import java.util.Locale;

/** How much time a run spends: the length of a trial, and how often each kind of point is repeated. */
public enum Profile {
    SMOKE(200, 400, 300, 2_500),
    QUICK(1_000, 2_500, 1_000, 4_800),
    FULL(1_500, 3_000, 1_500, 5_600);

    private final Duration minWarmup;
    private final Duration maxWarmup;
    private final Duration measuring;
    private final Duration expectedTrial;

    Profile(long minWarmupMillis, long maxWarmupMillis, long measuringMillis, long expectedTrialMillis) {
        minWarmup = Duration.ofMillis(minWarmupMillis);
        maxWarmup = Duration.ofMillis(maxWarmupMillis);
        measuring = Duration.ofMillis(measuringMillis);
        expectedTrial = Duration.ofMillis(expectedTrialMillis);
    }

    public Duration minWarmup() {
        return minWarmup;
    }

    public Duration maxWarmup() {
        return maxWarmup;
    }

    public Duration measuring() {
        return measuring;
    }

    /** A planning figure for one trial, process start included. */
    public Duration expectedTrial() {
        return expectedTrial;
    }

    /** How many processes {@code compare} gives each contestant. */
    public int processesToCompare() {
        return pick(2, 12, 20);
    }

    public int headline() {
        return pick(1, 6, 6);
    }

    /** For a stage that a claim rests on. */
    public int primary() {
        return pick(1, 3, 5);
    }

    /** For a stage that the default run has no time for. */
    public int secondary() {
        return pick(1, 0, 3);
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
