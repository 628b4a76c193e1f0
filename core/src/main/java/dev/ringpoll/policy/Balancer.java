package dev.ringpoll.policy;

import java.util.stream.Stream;

/**
 * Decides which processors work. Work that stays on one processor is served in larger batches, and moving a socket
 * costs about as much as two application requests. So there are two rules:
 *
 * <ul>
 *   <li><b>Spread.</b> A processor that is behind wakes the first idle one, which takes half of its queue. The threads'
 *       sockets follow only if it is saturated.
 *   <li><b>Gather.</b> A processor whose load fits beside an earlier one's gives that one its sockets, unless any have
 *       lately been spread. If all together get no more than one CPU, the first takes them at once.
 * </ul>
 *
 * It takes no lock. A method that names one processor is called by that one's holder, unless it says otherwise.
 */
public final class Balancer {
    /** No processor. */
    public static final int NONE = -1;
    /**
     * A thief looks at the one that woke it, at the first that is behind, and at so many more. Any other that is behind
     * wakes a helper at its next pass.
     */
    private static final int VICTIMS_TO_TRY = 2;

    private final Peers peers;
    private final int usable;
    private final Backlog[] backlogs;
    private final Gathering gathering;

    private final ProcessorSet behind;
    /**
     * Has every processor that sleeps, and some that did. Only wakers remove members, so that at light load no
     * processor writes to it. A sleeper joins it and then reads {@code behind}, and a processor that is behind does the
     * two the other way round.
     */
    private final ProcessorSet idle;

    /** The processors, by index. Any thread may call these. */
    public interface Peers {
        boolean isAsleep(int index);

        /** Returns true for one caller only, and false if the processor is awake. */
        boolean wake(int index);

        int runnable(int index);
    }

    /**
     * @param usable more processors than CPUs add no throughput, so those beyond this count serve only beside a stuck
     *     one
     */
    public Balancer(int processors, int usable, Peers peers) {
        this.peers = peers;
        this.usable = usable;
        this.backlogs = Stream.generate(Backlog::new).limit(processors).toArray(Backlog[]::new);
        this.gathering = new Gathering(processors, usable);
        this.behind = new ProcessorSet(processors);
        this.idle = new ProcessorSet(processors);
    }

    /**
     * Returns whether it woke another processor.
     *
     * @param waiting the threads that will wait for the first turn of the pass
     */
    public boolean beginPass(int index, int waiting) {
        Backlog backlog = backlogs[index];
        backlog.saw(waiting);
        boolean needsHelp =
                waiting > 0 && ((backlog.isBusy() && !gathering.isConfined()) || backlog.isSlowFor(waiting));
        behind.set(index, needsHelp);
        return needsHelp && wakeHelper(index, usable);
    }

    /** @param runnable the threads that were in the queue when the pass began */
    public void endPass(int index, int runnable, int turns, long nanos) {
        backlogs[index].saw(Math.max(0, turns - runnable));
        backlogs[index].endPass(turns, nanos);
    }

    /** Called after a turn that woke a thread, with the time from then to its end. */
    public void wentOn(int index, long nanos) {
        backlogs[index].wentOn(nanos);
    }

    /**
     * Called by any thread when one more has come to wait for a processor's present turn. Returns whether it woke
     * another for it.
     *
     * @param turnsAhead how many whole turns come before that thread's
     */
    public boolean queued(int index, int turnsAhead) {
        Backlog backlog = backlogs[index];
        if (!behind.contains(index) && !backlog.keepsWokenWaiting() && !backlog.isSlowFor(turnsAhead)) {
            return false;
        }
        behind.set(index, true);
        return wakeHelper(index, usable);
    }

    /**
     * Called by the monitor. Until its next pass, others may take the threads of a processor whose turn has proved
     * long.
     */
    public void stalled(int index) {
        behind.set(index, true);
    }

    /** Called when the processor has nothing to run. Returns one to steal from, or {@link #NONE}. */
    public int victimFor(int thief) {
        backlogs[thief].emptied();
        behind.set(thief, false);
        int candidate = behind.firstFrom(0);
        if (candidate == NONE) {
            return NONE;
        }
        int victim = backlogs[thief].caller;
        int most = behind.contains(victim) ? peers.runnable(victim) : 0;
        // The first has the most sockets as a rule. Beginning the rest at the thief keeps thieves apart.
        for (int i = 0, from = thief; i <= VICTIMS_TO_TRY && candidate != NONE; i++) {
            int runnable = peers.runnable(candidate);
            if (runnable > most) {
                most = runnable;
                victim = candidate;
            }
            candidate = behind.firstFrom(from + 1);
            from = candidate;
        }
        return most > 0 ? victim : NONE;
    }

    /** Called once the processor counts as asleep. Returns whether it may stay so. */
    public boolean maySleep(int index) {
        idle.set(index, true);
        return victimFor(index) == NONE;
    }

    /** Called by the thief, when it has taken some threads. */
    public void stole(int thief, int victim, int threads) {
        Backlog backlog = backlogs[thief];
        backlog.guests = threads;
        backlog.guestsHome = NONE;
        if (threads > 0 && backlogs[victim].isSaturated() && !gathering.isConfined()) {
            backlog.guestsHome = thief;
            gathering.spread();
        }
    }

    /**
     * Called before each turn. Returns the processor to which the sockets that it reads should go, or {@link #NONE}.
     */
    public int beginTurn(int index) {
        Backlog backlog = backlogs[index];
        if (backlog.guests > 0) {
            backlog.guests--;
            return backlog.guestsHome;
        }
        int home = gathering.homeOf(index);
        return home == index ? NONE : home;
    }

    /**
     * Called by the monitor, every few tens of milliseconds.
     *
     * @param nanos the time since the last call
     * @param cpuNanos the CPU time of each processor meanwhile
     * @param helpersDelayNanos how long all but the first have waited for a CPU, or 0 if that is not known or there are
     *     no sockets
     */
    public void sampled(long nanos, long[] cpuNanos, long helpersDelayNanos) {
        gathering.sampled(nanos, cpuNanos, helpersDelayNanos);
    }

    /**
     * Called by any thread. Wakes the first sleeper among the first {@code among} processors, and returns whether there
     * was one.
     */
    public boolean wakeHelper(int caller, int among) {
        for (int index = idle.firstFrom(0); index != NONE && index < among; index = idle.firstFrom(index + 1)) {
            backlogs[index].caller = caller;
            if (peers.wake(index)) {
                return true;
            }
            idle.set(index, false);
            // It may have gone to sleep meanwhile, having seen itself in the set.
            if (peers.isAsleep(index)) {
                idle.set(index, true);
            }
        }
        return false;
    }
}
