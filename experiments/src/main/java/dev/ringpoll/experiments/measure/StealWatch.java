package dev.ringpoll.experiments.measure;

import dev.ringpoll.experiments.host.Kernel;
import dev.ringpoll.experiments.host.MachineTimes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;

/** Watches a warm-up for heavy steal time, so that a window need not open in the middle of it. It sees no result. */
final class StealWatch {
    /** Steal is counted in steps of 10 ms, so over a short slice only a large share means anything. */
    private static final double HEAVY_PERCENT = 10;

    private static final long SPREAD_NANOS = 150_000_000;

    private final List<Integer> cpus = Kernel.allowedCpus();
    private MachineTimes last = MachineTimes.of(cpus);

    StealWatch() throws IOException {}

    boolean wasHeavySinceLastLook() throws IOException {
        MachineTimes before = last;
        last = MachineTimes.of(cpus);
        return last.stealPercentSince(before) > HEAVY_PERCENT;
    }

    /**
     * A hypervisor may put two virtual CPUs that keep waking each other on one core, and leave them there. Keeping all of
     * them busy for a moment gives it a reason to spread them out again.
     */
    void spreadCpus() throws IOException, InterruptedException {
        long endNanos = System.nanoTime() + SPREAD_NANOS;
        List<Thread> spinners = cpus.stream()
                .map(cpu -> Thread.ofPlatform().start(() -> spin(cpu, endNanos)))
                .toList();
        for (Thread spinner : spinners) {
            spinner.join();
        }
        last = MachineTimes.of(cpus);
    }

    private static void spin(int cpu, long endNanos) {
        try {
            Kernel.pinThisThread(List.of(cpu));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        while (System.nanoTime() - endNanos < 0) {
            // No onSpinWait: a hypervisor takes that hint as leave to run something else.
        }
    }
}
