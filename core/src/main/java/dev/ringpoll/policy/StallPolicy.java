package dev.ringpoll.policy;

/**
 * Decides how closely the monitor watches, and when a thread that computes loses its processor. The JVM cannot preempt
 * a virtual thread, so that thread goes on beside the processor, and is then <i>displaced</i>. Only the monitor calls
 * this class, apart from {@link #isWary}.
 *
 * <p>The rule: a computing thread loses its processor at once if a CPU is free, and after 10 ms if few others are
 * displaced.
 */
public final class StallPolicy {
    /**
     * The monitor's pause while it is wary and a CPU is free, and so the time for which a long turn can keep that CPU
     * idle.
     */
    public static final long SHORT_PAUSE_NANOS = 250_000;
    /** Its pause while it is wary and no CPU is free. */
    public static final long USUAL_PAUSE_NANOS = 5_000_000;
    /** Its pause otherwise. The usual one would add up to a twentieth to the cost of a request. */
    public static final long CALM_PAUSE_NANOS = 20_000_000;
    /** A little under two usual pauses, since the monitor's own run may come out of the thread's CPU time. */
    public static final long TIME_SLICE_NANOS = 9_000_000;

    private static final long EARLY_SLICE_NANOS = 200_000;
    /** To begin more threads beside one that computes finishes none sooner, and takes more memory. */
    private static final long LATE_SLICE_NANOS = 250_000_000;
    /** Long turns that take less than 1/WARY_FACTOR of the time delay too few requests to be worth the watch. */
    private static final int WARY_FACTOR = 100;

    private static final long LONGEST_WARY_NANOS = 2_000_000_000;
    /**
     * Displaced threads of which none finishes may be endless. They get this long for each of them that a CPU has to
     * run.
     */
    private static final long PATIENCE_NANOS = 500_000_000;

    private final int processors;
    private final int cpus;
    private long waryUntilNanos;
    private volatile boolean wary = true;

    /** A program stalls most often when it starts, while it loads classes. So the monitor begins wary. */
    public StallPolicy(int processors, int cpus, long nowNanos) {
        this.processors = processors;
        this.cpus = cpus;
        this.waryUntilNanos = nowNanos + LONGEST_WARY_NANOS;
    }

    /** Whether turns have lately been long. */
    public boolean isWary() {
        return wary;
    }

    /** A turn that had begun by the previous look has computed or slept for this much longer. */
    public void sawLongTurn(long nowNanos, long nanos) {
        long leftNanos = Math.max(0, waryUntilNanos - nowNanos);
        waryUntilNanos = nowNanos + Math.min(leftNanos + WARY_FACTOR * nanos, LONGEST_WARY_NANOS);
        wary = true;
    }

    /** @param busy the processors that are awake, and the displaced threads that compute */
    public boolean hasFreeCpu(int busy) {
        return busy < Math.min(processors, cpus);
    }

    /** @param inDoubt whether a turn is under way that may prove long */
    public long pauseNanos(long nowNanos, boolean freeCpu, boolean inDoubt) {
        if (wary && nowNanos - waryUntilNanos >= 0) {
            wary = false;
        }
        return !wary && !inDoubt ? CALM_PAUSE_NANOS : freeCpu ? SHORT_PAUSE_NANOS : USUAL_PAUSE_NANOS;
    }

    /**
     * Whether a turn has computed for long enough to lose its processor.
     *
     * @param awaited whether the processor has sockets, timers or woken threads
     * @param freeCpu whether a CPU is free for its sockets and timers
     * @param handoffNanos what moving the processor would take
     */
    public boolean hasUsedItsSlice(long computedNanos, boolean awaited, boolean freeCpu, long handoffNanos) {
        return computedNanos >= (awaited ? TIME_SLICE_NANOS : LATE_SLICE_NANOS)
                || (freeCpu && computedNanos >= EARLY_SLICE_NANOS + 2 * handoffNanos);
    }

    /**
     * Whether a processor may have a carrier beside so many displaced threads that compute. With its own, at most 2n +
     * 2 do.
     */
    public boolean allows(int displaced) {
        return displaced <= processors + 2;
    }

    /**
     * Whether displaced threads of which none has finished for so long should stop counting, so that they cannot starve
     * all others.
     */
    public boolean isOutOfPatience(int displaced, long nanos) {
        return nanos > PATIENCE_NANOS * Math.max(1, (double) displaced / cpus);
    }
}
