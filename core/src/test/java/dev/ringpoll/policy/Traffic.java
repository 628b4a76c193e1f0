package dev.ringpoll.policy;

import java.util.SplittableRandom;

/**
 * Simulated requests, which arrive at random. Loads are shares of what all processors could serve if nothing else cost
 * time.
 */
record Traffic(Shape shape, double load, long meanServiceNanos) {
    enum Shape {
        STEADY,
        /** Four times the load for 10 ms, and then none for 30. */
        BURSTY,
        /** Nine in ten requests come on a tenth of the connections. */
        SKEWED,
        /** One request in a thousand takes half of all the time. */
        HEAVY_TAILED
    }

    private static final long BURST_NANOS = 10_000_000;
    private static final int BURST_FACTOR = 4;

    long nextArrival(long nowNanos, int processors, SplittableRandom random) {
        double gapNanos = random.nextExponential() * meanServiceNanos / (load * processors);
        if (shape != Shape.BURSTY) {
            return nowNanos + Math.round(gapNanos);
        }
        long next = nowNanos + Math.round(gapNanos / BURST_FACTOR);
        boolean paused = next % (BURST_FACTOR * BURST_NANOS) >= BURST_NANOS;
        return paused ? next + (BURST_FACTOR - 1) * BURST_NANOS : next;
    }

    int nextConnection(int connections, SplittableRandom random) {
        return random.nextInt(shape == Shape.SKEWED && random.nextInt(10) > 0 ? connections / 10 : connections);
    }

    long nextServiceNanos(SplittableRandom random) {
        if (shape != Shape.HEAVY_TAILED) {
            return meanServiceNanos;
        }
        return random.nextInt(1000) == 0 ? 500 * meanServiceNanos : meanServiceNanos / 2;
    }
}
