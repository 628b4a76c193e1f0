package dev.ringpoll.experiments.subjects;

import dev.ringpoll.experiments.load.Phase;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * A short stretch of load on one contestant.
 *
 * @param cpuNanos the CPU time of the measured processes
 * @param busyNanos how long the server's CPUs were busy with anything; 0 if that was not measured
 * @param bothEndsNanos {@code cpuNanos}, with the CPU time that the other end or the kernel spent for them
 * @param jitNanos the part of {@code cpuNanos} that the JIT took
 * @param latency in nanoseconds; empty if none was recorded
 * @param load the load generator's own figures; null for a contestant that makes its own load
 */
public record Window(
        long requests,
        long nanos,
        long cpuNanos,
        long busyNanos,
        long bothEndsNanos,
        long jitNanos,
        Histogram latency,
        @Nullable Phase load) {
    /** The JIT shares the server's CPU. If it ran for a larger share of a window, it would set the p99 latency. */
    private static final double MAX_JIT_SHARE = 0.01;

    public boolean wasCompiling() {
        return jitNanos > MAX_JIT_SHARE * nanos;
    }
}
