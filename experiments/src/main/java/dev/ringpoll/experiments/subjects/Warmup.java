package dev.ringpoll.experiments.subjects;

import dev.ringpoll.experiments.host.Kernel;
import dev.ringpoll.experiments.host.MachineTimes;
import dev.ringpoll.experiments.host.ProcessProbe;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;

/** Drives a fresh process until it is steady, within a trial's bounds. The clock starts on construction. */
final class Warmup {
    private static final long SHORTEST_SLICE_MILLIS = 100;
    /** A long warm-up has longer slices, since a large program's JIT pauses for longer before it goes on. */
    private static final int MAX_SLICES = 120;

    /** Before this many requests, a quiet JIT may only mean that methods have not reached C2's thresholds yet. */
    private static final long REQUESTS_TO_COMPILE = 20_000;
    /** Under heavy steal, a warm-up goes on for up to this many times its usual limit. */
    private static final int STEAL_EXTENSION_FACTOR = 3;

    /** Steal is counted in steps of 10 ms, so over a short slice only a large share means anything. */
    private static final double HEAVY_STEAL_PERCENT = 10;

    private static final long SPREADING_NANOS = 150_000_000;

    private final Trial trial;
    private final Duration slice;
    private final ProcessProbe probe;
    private final List<Path> compilerThreads;
    private final long startNanos = System.nanoTime();

    private long requests;

    /** Runs load on the process for a given time. */
    interface Driver {
        /** Returns how many requests were served. */
        long drive(Duration length) throws IOException, InterruptedException;
    }

    Warmup(Trial trial, ProcessProbe probe) throws IOException {
        this.trial = trial;
        this.slice = Duration.ofMillis(
                Math.max(SHORTEST_SLICE_MILLIS, trial.maxWarmup().toMillis() / MAX_SLICES));
        this.probe = probe;
        compilerThreads = probe.compilerThreads();
    }

    boolean hasJit() {
        return !compilerThreads.isEmpty();
    }

    /** Drives the load until the JIT is quiet, or this share of the longest warm-up has passed since its start. */
    void compile(Driver driver, double untilShare) throws IOException, InterruptedException {
        long maxNanos = (long) (untilShare * trial.maxWarmup().toNanos());
        driveUntil(driver, SteadyStateDetector::isJitQuiet, 0, maxNanos);
    }

    /**
     * Drives a quick load until the JIT has been idle for enough requests to reach its thresholds, or for the longest
     * warm-up once more. Under a light load, code that the JVM has lately thrown away would stay slow for the whole
     * trial, and the JIT seem quiet.
     */
    void recompile(Driver driver) throws IOException, InterruptedException {
        long endNanos = System.nanoTime() + trial.maxWarmup().toNanos();
        long quietRequests = 0;
        while (quietRequests < REQUESTS_TO_COMPILE && System.nanoTime() - endNanos < 0) {
            long cpuNanos = probe.cpuNanos();
            long jitNanos = jitNanos();
            long served = driver.drive(slice);
            requests += served;
            boolean quiet =
                    jitNanos() - jitNanos <= SteadyStateDetector.QUIET_JIT_SHARE * (probe.cpuNanos() - cpuNanos);
            quietRequests = quiet ? quietRequests + served : 0;
        }
    }

    /** Whether a load of this rate reaches the compiler's thresholds too late. */
    boolean isTooLightToCompile(double requestsPerSecond) {
        return hasJit() && requestsPerSecond * trial.minWarmup().toMillis() / 1000 < REQUESTS_TO_COMPILE;
    }

    /** Returns whether {@code goal} was reached in time. */
    boolean settle(Driver driver, Predicate<SteadyStateDetector> goal) throws IOException, InterruptedException {
        long minNanos = hasJit() ? trial.minWarmup().toNanos() : 0;
        return driveUntil(driver, goal, minNanos, trial.maxWarmup().toNanos());
    }

    long elapsedNanos() {
        return System.nanoTime() - startNanos;
    }

    long jitNanos() {
        return ProcessProbe.cpuNanosOf(compilerThreads);
    }

    private boolean driveUntil(Driver driver, Predicate<SteadyStateDetector> goal, long minNanos, long maxNanos)
            throws IOException, InterruptedException {
        SteadyStateDetector detector = new SteadyStateDetector();
        List<Integer> cpus = Kernel.allowedCpus();
        boolean done;
        boolean stolen;
        do {
            MachineTimes start = MachineTimes.of(cpus);
            long cpuNanos = probe.cpuNanos();
            // Among many busy threads a JIT that is far from done gets little CPU, so its waits count too.
            long jitNanos = ProcessProbe.runnableNanosOf(compilerThreads);
            long served = driver.drive(slice);
            requests += served;
            detector.add(served, probe.cpuNanos() - cpuNanos, ProcessProbe.runnableNanosOf(compilerThreads) - jitNanos);
            stolen = trial.waitsOutSteal() && MachineTimes.of(cpus).stealPercentSince(start) > HEAVY_STEAL_PERCENT;
            if (stolen) {
                // A hypervisor may put two virtual CPUs that keep waking each other on one core, and leave them
                // there. Keeping all of them busy gives it a reason to spread them out again.
                Kernel.occupy(cpus, SPREADING_NANOS);
            }
            done = !stolen
                    && goal.test(detector)
                    && (requests >= REQUESTS_TO_COMPILE || !hasJit())
                    && elapsedNanos() >= minNanos;
        } while (!done && elapsedNanos() < (stolen ? STEAL_EXTENSION_FACTOR : 1) * maxNanos);
        return goal.test(detector);
    }
}
