package dev.ringpoll.experiments.subjects;

import org.HdrHistogram.Histogram;

/**
 * A short stretch of load on one contestant.
 *
 * @param cpuNanos of the measured processes
 * @param bothEndsNanos the same, with the CPU time that the other end or the kernel spent for them
 * @param jitNanos the part of {@code cpuNanos} that the JIT took
 * @param latency in nanoseconds; empty if none was recorded
 */
public record Window(long requests, long nanos, long cpuNanos, long bothEndsNanos, long jitNanos, Histogram latency) {
    /** The JIT shares the server's CPU. Given more of a window than this, it would be the 99th percentile. */
    private static final double MOST_JIT_SHARE = 0.01;

    public boolean wasCompiling() {
        return jitNanos > MOST_JIT_SHARE * nanos;
    }
}
