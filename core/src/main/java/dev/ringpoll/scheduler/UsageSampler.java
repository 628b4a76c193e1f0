package dev.ringpoll.scheduler;

import dev.ringpoll.linux.KernelThreads;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tells the balancer how much CPU time the processors get. Only the monitor uses it. */
final class UsageSampler {
    private static final long INTERVAL_NANOS = 15_000_000;
    /** Reading a delay takes some microseconds, and matters only while few processors run. */
    private static final int MOST_DELAYS = 4;

    private static final long UNKNOWN = -1;

    private final Scheduler scheduler;
    private final Usage[] usages;
    private final long[] usedNanos;
    private long sampledNanos = System.nanoTime();

    /** A processor at the last sample. */
    private static final class Usage {
        final ProcessorLoop processor;

        @Nullable
        Carrier carrier;

        long ownership;
        long cpuNanos;
        long delayNanos = UNKNOWN;

        Usage(ProcessorLoop processor) {
            this.processor = processor;
        }

        /**
         * Returns the CPU time since the last call. Across a change of carrier it is not known, and taken to be all the
         * time.
         */
        long takeCpuNanos(long elapsedNanos) {
            Carrier present = processor.carrier;
            long observed = processor.ownership.observe();
            if (present == null || (observed == ownership && processor.sleep.isSet())) {
                return 0;
            }
            long before = cpuNanos;
            cpuNanos = KernelThreads.cpuNanos(present.kernelId);
            ownership = observed;
            if (present.equals(carrier)) {
                return cpuNanos - before;
            }
            carrier = present;
            delayNanos = UNKNOWN;
            return elapsedNanos;
        }

        long takeDelayNanos(boolean wanted) {
            long before = delayNanos;
            delayNanos = wanted && carrier != null ? KernelThreads.delayNanos(carrier.kernelId) : UNKNOWN;
            return before == UNKNOWN || delayNanos == UNKNOWN ? 0 : delayNanos - before;
        }
    }

    UsageSampler(Scheduler scheduler, List<ProcessorLoop> processors) {
        this.scheduler = scheduler;
        this.usages = processors.stream().map(Usage::new).toArray(Usage[]::new);
        this.usedNanos = new long[usages.length];
    }

    void sampleIfDue(long nowNanos) {
        long elapsedNanos = nowNanos - sampledNanos;
        if (usages.length == 1 || elapsedNanos < INTERVAL_NANOS) {
            return;
        }
        sampledNanos = nowNanos;
        long delayNanos = 0;
        int helpers = 0;
        for (int i = 1; i < usages.length; i++) {
            usedNanos[i] = usages[i].takeCpuNanos(elapsedNanos);
            if (usedNanos[i] > 0) {
                delayNanos +=
                        usages[i].takeDelayNanos(++helpers <= MOST_DELAYS && scheduler.blockingCalls.hasPollables());
            }
        }
        // While the first works alone there is nothing to gather. Its time then counts at the next sample that has
        // helpers.
        usedNanos[0] = helpers > 0 ? usages[0].takeCpuNanos(elapsedNanos) : 0;
        scheduler.balancer.sampled(elapsedNanos, usedNanos, delayNanos);
    }
}
