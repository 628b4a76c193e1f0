package dev.ringpoll.scheduler;

import dev.ringpoll.Counter;
import dev.ringpoll.linux.KernelThreads;
import dev.ringpoll.policy.StallPolicy;

/**
 * The monitor's view of one processor. The JVM cannot preempt a virtual thread, so when one keeps its processor for too
 * long the monitor takes the processor away instead, and the thread keeps only its carrier. A carrier that only waits
 * for a CPU keeps it, since another would wait too. Accessed only by the monitor's thread.
 */
final class ProcessorMonitor {
    /**
     * How long a thread may sleep in the kernel. The JVM's own locks, which it also sleeps on, are usually free sooner.
     */
    private static final long SLEEPING_NANOS = 1_000_000;
    /**
     * For this long after one thread was found asleep in the kernel, the next one found asleep loses its processor at
     * once.
     */
    private static final long ALERT_NANOS = 50_000_000;

    private static final long NO_EARLY_LOOK = Long.MAX_VALUE;

    private final Scheduler scheduler;
    private final ProcessorLoop processor;
    private final StallPolicy policy;
    private final DisplacedThreads displaced;

    private long turn = -1;
    /** Whether the last look found that turn under way. */
    private boolean inTurn;
    /** The carrier's CPU time at the last look, and what the turn has done since the first. */
    private long cpuNanos;

    private long computedNanos;
    private long asleepNanos;
    private long syscall = -1;
    private long refusedTurn = -1;
    private long alertUntilNanos = System.nanoTime();
    /** Whether the monitor itself holds the processor, because it can have no carrier. */
    private boolean holding;

    ProcessorMonitor(Scheduler scheduler, ProcessorLoop processor, StallPolicy policy, DisplacedThreads displaced) {
        this.scheduler = scheduler;
        this.processor = processor;
        this.policy = policy;
        this.displaced = displaced;
    }

    boolean isAwake() {
        return !processor.sleep.isSet() && !holding;
    }

    boolean isInTurn() {
        return inTurn;
    }

    /** Whether the processor sleeps, and has begun no turn since the last look. */
    boolean isIdle() {
        return processor.sleep.isSet() && Ownership.turn(processor.ownership.observe()) == turn;
    }

    /** How long the monitor may sleep, if the processor does too. */
    long nanosUntilNeeded() {
        return processor.sleep.isSet() && !processor.needsTrim()
                ? processor.timers.nanosUntilAlarm(System.nanoTime())
                : 0;
    }

    /** Acts on what the processor is doing, and returns the latest time for the next look. */
    long inspect(long nowNanos, long elapsedNanos, boolean freeCpu) {
        if (processor.timers.clearAlarmIfDue(nowNanos) || processor.needsTrim()) {
            processor.wake();
        }
        long alarmNanos = Math.max(StallPolicy.USUAL_PAUSE_NANOS, processor.timers.nanosUntilAlarm(nowNanos));
        return Math.min(alarmNanos, holding ? pollWithoutCarrier() : inspectTurn(nowNanos, elapsedNanos, freeCpu));
    }

    private long inspectTurn(long nowNanos, long elapsedNanos, boolean freeCpu) {
        long observed = processor.ownership.observe();
        Carrier carrier = processor.carrier;
        boolean sameTurn = inTurn && Ownership.turn(observed) == turn;
        turn = Ownership.turn(observed);
        long earlierSyscall = syscall;
        syscall = Ownership.isInSyscall(observed) ? processor.syscalls.get() : -1;
        boolean held = Ownership.isHeld(observed);
        // A long turn also holds its processor now and then, for a moment.
        inTurn = !held || (sameTurn && !processor.sleep.isSet());
        if (held || carrier == null) {
            return NO_EARLY_LOOK;
        }
        long earlierCpuNanos = cpuNanos;
        cpuNanos = KernelThreads.cpuNanos(carrier.kernelId);
        if (!sameTurn) {
            computedNanos = 0;
            asleepNanos = 0;
            return NO_EARLY_LOOK;
        }
        long ranNanos = cpuNanos - earlierCpuNanos;
        boolean sameSyscall = syscall >= 0 && syscall == earlierSyscall;
        boolean asleep = sameSyscall || (ranNanos < elapsedNanos / 2 && !KernelThreads.isRunnable(carrier.kernelId));
        computedNanos += ranNanos;
        asleepNanos = asleep ? asleepNanos + elapsedNanos : 0;
        policy.sawLongTurn(nowNanos, asleep ? elapsedNanos : ranNanos);
        share();

        boolean blocked = asleep && hasSleptEnough(sameSyscall, nowNanos);
        boolean polls = scheduler.blockingCalls.hasPollables() || processor.timers.needsClock();
        boolean awaited =
                polls || processor.ready.hasWoken() || processor.hasWorkFromOthers() || !scheduler.isRunning();
        if (!blocked
                && !policy.hasUsedItsSlice(
                        computedNanos,
                        awaited,
                        polls && freeCpu,
                        processor.poller().handoffNanos())) {
            return NO_EARLY_LOOK;
        }
        if (displace(observed, carrier, blocked, nowNanos) && blocked) {
            alertUntilNanos = sameSyscall ? alertUntilNanos : nowNanos + ALERT_NANOS;
            return Monitor.SHORTEST_PAUSE_NANOS;
        }
        return NO_EARLY_LOOK;
    }

    /**
     * Among many threads that compute, one that sleeps briefly is likely to be one of them, waiting for a collection.
     */
    private boolean hasSleptEnough(boolean sameSyscall, long nowNanos) {
        if (!scheduler.blockingCalls.hasWaitingWork(processor) || !policy.allows(displaced.counted() + 1)) {
            return isOverdue(asleepNanos);
        }
        return sameSyscall || asleepNanos >= SLEEPING_NANOS || nowNanos - alertUntilNanos < 0;
    }

    private static boolean isOverdue(long nanos) {
        return nanos >= StallPolicy.TIME_SLICE_NANOS;
    }

    private boolean isOverdue() {
        return isOverdue(Math.max(computedNanos, asleepNanos));
    }

    /** Returns whether the processor has a new carrier. */
    private boolean displace(long observed, Carrier carrier, boolean blocked, long nowNanos) {
        if (isOverdue() && !processor.poller().canHandOff()) {
            // The stuck thread may be waiting for this processor's own I/O.
            processor.poller().prepareHandOff();
        }
        displaced.propose(carrier, !blocked, nowNanos);
        Scheduler.Handoff outcome = Scheduler.Handoff.NOT_DONE;
        try {
            outcome = scheduler.handOff(processor, observed, blocked || policy.allows(displaced.counted() + 1));
            if (outcome == Scheduler.Handoff.NO_CARRIER) {
                takeOverWithoutCarrier(observed);
            }
        } finally {
            displaced.settle(outcome == Scheduler.Handoff.DONE || holding);
        }
        return outcome == Scheduler.Handoff.DONE;
    }

    /** Lets an idle processor take over a shared poller, and any thread that waits behind the present turn. */
    private void share() {
        scheduler.balancer.stalled(processor.index());
        if (processor.hasRunnable()
                || scheduler.hasInjected()
                || processor.poller().isShared()) {
            scheduler.balancer.wakeHelper(processor.index(), isOverdue() ? scheduler.size() : scheduler.usable);
        }
    }

    /** The threads that hold all the carriers may be waiting for this very processor's I/O. */
    private void takeOverWithoutCarrier(long observed) {
        if (refusedTurn != turn) {
            refusedTurn = turn;
            scheduler.count(Counter.HANDOFFS_REFUSED, 1);
        }
        if (isOverdue() && processor.ownership.seize(observed)) {
            holding = true;
            processor.loseCarrier();
        }
    }

    private long pollWithoutCarrier() {
        boolean movable = processor.poller().canHandOff() || scheduler.isStopped();
        Carrier spare = movable ? scheduler.reserveCarrier(policy.allows(displaced.counted())) : null;
        if (spare != null) {
            holding = false;
            scheduler.assign(spare, processor, false);
            return NO_EARLY_LOOK;
        }
        processor.poll(false);
        share();
        return SLEEPING_NANOS;
    }
}
