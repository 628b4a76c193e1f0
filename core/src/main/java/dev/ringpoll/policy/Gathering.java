package dev.ringpoll.policy;

import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * The plan of which processors give their sockets to which. The monitor makes it. It is only a hint, so others may
 * race.
 */
final class Gathering {
    /** A plan goes by the mean load of this long, and is made only if no socket was spread meanwhile. */
    private static final long PERIOD_NANOS = 500_000_000;
    /** The share of a CPU up to which a processor is filled. The rest keeps it from spreading again at once. */
    private static final double FULL_LOAD = 0.7;
    /**
     * Up to this load a second processor only makes each request dearer, since both then sleep often or wait for a CPU.
     */
    private static final double ONE_CPU_LOAD = 1.15;
    /**
     * A helper that waits for a CPU for this share of its running time has not found a free one, or has little to do
     * with it.
     */
    private static final double CROWDED_SHARE = 0.25;

    private static final int BACKOFF_FACTOR = 4;
    private static final int LONGEST_DELAY_PERIODS = 64;

    private final int usable;
    private final int[] homes;
    /** The CPU time of each processor in this period. */
    private final double[] usedNanos;

    private long elapsedNanos;
    /** Whether sockets have been spread in this period. */
    private boolean spread;
    /** Whether the first processor is to serve all for this period, even if it is saturated. */
    private boolean confined;
    /**
     * The periods without spreading that come before a plan. It grows when plans are undone, as recurring bursts do.
     */
    private int delayPeriods = 1;

    private int quietPeriods;

    Gathering(int processors, int usable) {
        this.usable = usable;
        this.homes = IntStream.range(0, processors).toArray();
        this.usedNanos = new double[processors];
    }

    /** The processor that should have this one's sockets. */
    int homeOf(int index) {
        int home = homes[index];
        return confined ? 0 : home == index || spread ? index : home;
    }

    boolean isConfined() {
        return confined;
    }

    /** Sockets have left a saturated processor, which ends the present plan. */
    void spread() {
        if (!spread) {
            spread = true;
        }
    }

    /** As {@link Balancer#sampled}. */
    void sampled(long nanos, long[] cpuNanos, long helpersDelayNanos) {
        long totalNanos = 0;
        for (int i = 0; i < cpuNanos.length; i++) {
            usedNanos[i] += cpuNanos[i];
            totalNanos += cpuNanos[i];
        }
        elapsedNanos += nanos;
        long helpersNanos = totalNanos - cpuNanos[0];
        boolean oneCpuIsAll = totalNanos > FULL_LOAD * nanos
                && totalNanos < ONE_CPU_LOAD * nanos
                && helpersNanos > CROWDED_SHARE * totalNanos
                && helpersDelayNanos > CROWDED_SHARE * helpersNanos;
        if (oneCpuIsAll && !confined) {
            beginPeriod(true);
        } else if (elapsedNanos >= PERIOD_NANOS) {
            plan();
            beginPeriod(false);
        }
    }

    private void beginPeriod(boolean onOneProcessor) {
        Arrays.fill(usedNanos, 0);
        elapsedNanos = 0;
        spread = false;
        confined = onOneProcessor;
    }

    private void plan() {
        if (spread) {
            boolean undone = quietPeriods >= delayPeriods;
            boolean lasted = quietPeriods > LONGEST_DELAY_PERIODS + delayPeriods;
            delayPeriods =
                    lasted ? 1 : Math.min(undone ? BACKOFF_FACTOR * delayPeriods : delayPeriods, LONGEST_DELAY_PERIODS);
        }
        quietPeriods = spread ? 0 : quietPeriods + 1;
        for (int giver = 0; giver < homes.length; giver++) {
            homes[giver] = quietPeriods >= delayPeriods ? place(giver) : giver;
        }
    }

    private int place(int giver) {
        for (int taker = 0; taker < Math.min(giver, usable); taker++) {
            if (homes[taker] == taker && usedNanos[taker] + usedNanos[giver] <= FULL_LOAD * elapsedNanos) {
                usedNanos[taker] += usedNanos[giver];
                return taker;
            }
        }
        return giver;
    }
}
