package dev.ringpoll.scheduler;

import dev.ringpoll.linux.KernelThreads;
import dev.ringpoll.policy.StallPolicy;
import java.util.ArrayList;
import org.jspecify.annotations.Nullable;

/**
 * The turns that go on after the monitor has taken their processor, and which of them compute. Only the monitor uses
 * it.
 */
final class DisplacedThreads {
    private final StallPolicy policy;
    private final ArrayList<Turn> turns = new ArrayList<>();
    private @Nullable Turn proposed;
    private int computing;
    /** Those of the computing ones that count against the allowance. */
    private int counted;

    private long sampledNanos = System.nanoTime();
    /** When a counted turn last began or ended. */
    private long progressNanos = sampledNanos;

    private static final class Turn {
        final Carrier carrier;
        final int losses;
        final long sinceNanos;
        long cpuNanos;
        boolean computes;
        boolean endless;

        Turn(Carrier carrier, boolean computes, long nowNanos) {
            this.carrier = carrier;
            this.losses = carrier.losses;
            this.sinceNanos = nowNanos;
            this.cpuNanos = KernelThreads.cpuNanos(carrier.kernelId);
            this.computes = computes;
        }
    }

    DisplacedThreads(StallPolicy policy) {
        this.policy = policy;
    }

    /**
     * Called before the processor is seized, since the turn may end at once. {@link #settle} must follow. On a full
     * heap the turn goes uncounted.
     */
    void propose(Carrier carrier, boolean computes, long nowNanos) {
        try {
            proposed = new Turn(carrier, computes, nowNanos);
            turns.ensureCapacity(turns.size() + 1);
        } catch (OutOfMemoryError _) {
            proposed = null;
        }
    }

    void settle(boolean seized) {
        Turn turn = proposed;
        proposed = null;
        if (turn != null && seized) {
            turns.add(turn);
            progressNanos = turn.computes ? turn.sinceNanos : progressNanos;
            recount();
        }
    }

    int computing() {
        return computing;
    }

    int counted() {
        return counted;
    }

    void update(long nowNanos, long elapsedNanos) {
        if (turns.isEmpty()) {
            return;
        }
        // Its first milliseconds are what the turn would have cost others, had nobody watched.
        if (nowNanos - turns.getLast().sinceNanos < StallPolicy.CALM_PAUSE_NANOS) {
            policy.sawLongTurn(nowNanos, elapsedNanos);
        }
        boolean samples = nowNanos - sampledNanos >= StallPolicy.USUAL_PAUSE_NANOS;
        sampledNanos = samples ? nowNanos : sampledNanos;
        boolean endless = !policy.allows(counted + 1) && policy.isOutOfPatience(counted, nowNanos - progressNanos);
        for (int i = turns.size() - 1; i >= 0; i--) {
            Turn turn = turns.get(i);
            if (turn.carrier.losses != turn.losses) {
                turns.remove(i);
                progressNanos = turn.computes ? nowNanos : progressNanos;
            } else if (samples) {
                sample(turn);
            }
            turn.endless |= endless && turn.computes;
        }
        recount();
    }

    /** A thread that was blocked may compute when it wakes, and the other way round. */
    private static void sample(Turn turn) {
        long cpuNanos = KernelThreads.cpuNanos(turn.carrier.kernelId);
        boolean ran = cpuNanos - turn.cpuNanos > StallPolicy.SHORT_PAUSE_NANOS;
        turn.cpuNanos = cpuNanos;
        if (ran != turn.computes) {
            turn.computes = KernelThreads.isRunnable(turn.carrier.kernelId);
        }
    }

    private void recount() {
        computing = 0;
        counted = 0;
        for (int i = 0; i < turns.size(); i++) {
            Turn turn = turns.get(i);
            computing += turn.computes ? 1 : 0;
            counted += turn.computes && !turn.endless ? 1 : 0;
        }
    }
}
