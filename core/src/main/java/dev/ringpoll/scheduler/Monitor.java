package dev.ringpoll.scheduler;

import static dev.ringpoll.linux.Abi.PR_SET_TIMERSLACK;
import static dev.ringpoll.linux.Abi.SYS_prctl;

import dev.ringpoll.Counter;
import dev.ringpoll.linux.Syscalls;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * Go's {@code sysmon}. The JVM cannot preempt a virtual thread, so when one keeps its processor for too long the monitor
 * takes the processor away instead, and the thread keeps only its carrier.
 */
final class Monitor implements Runnable {
    private static final long STUCK_NANOS = 10_000_000;
    private static final long SHORTEST_PAUSE_NANOS = 20_000;
    private static final long LONGEST_PAUSE_NANOS = 5_000_000;
    /** Quiet rounds before a sleep. Sleeping sooner would make a lightly loaded runtime wake the monitor per request. */
    private static final int QUIET_ROUNDS = 4;

    private final Scheduler scheduler;
    private final List<Watch> watches;
    private final SleepFlag sleep = new SleepFlag();
    private final Thread thread = Thread.ofPlatform()
            .name("ringpoll-monitor")
            .daemon()
            .inheritInheritableThreadLocals(false)
            .unstarted(this);

    private volatile long pauseNanos = LONGEST_PAUSE_NANOS;
    private volatile boolean stopped;

    /** What the monitor last saw of one processor. Only its thread touches this. */
    private static final class Watch {
        final ProcessorLoop processor;
        long turn = -1;
        long stuckNanos;
        long syscall = -1;
        long refusedTurn = -1;

        Watch(ProcessorLoop processor) {
            this.processor = processor;
        }
    }

    Monitor(Scheduler scheduler, List<ProcessorLoop> processors) {
        this.scheduler = scheduler;
        this.watches = processors.stream().map(Watch::new).toList();
    }

    void start() {
        thread.start();
    }

    /** A processor has woken. It cleared its own sleep flag first, which the monitor reads after setting this one. */
    void resume() {
        if (sleep.claim()) {
            LockSupport.unpark(thread);
        }
    }

    /** Work may be waiting behind a blocking call: look again soon. */
    void hurry() {
        if (pauseNanos > 4 * SHORTEST_PAUSE_NANOS) {
            pauseNanos = SHORTEST_PAUSE_NANOS / 2;
            LockSupport.unpark(thread);
        }
    }

    Thread stop() {
        stopped = true;
        LockSupport.unpark(thread);
        return thread;
    }

    @Override
    public void run() {
        Syscalls.call(SYS_prctl, PR_SET_TIMERSLACK, 1_000, 0);
        int quietRounds = 0;
        long lastLookNanos = System.nanoTime();
        while (!stopped) {
            Thread.interrupted();
            // As in Go, the pause is short while blocking calls are being caught, and doubles while none is.
            pauseNanos = Math.min(2 * pauseNanos, LONGEST_PAUSE_NANOS);
            boolean progress = false;
            long nowNanos = System.nanoTime();
            // A long gap is a collector's pause or a busy CPU, which held the carriers up as much as us.
            long elapsedNanos = Math.min(nowNanos - lastLookNanos, LONGEST_PAUSE_NANOS);
            lastLookNanos = nowNanos;
            for (Watch watch : watches) {
                progress |= inspect(watch, elapsedNanos);
            }
            quietRounds = progress || !allAsleep() ? 0 : quietRounds + 1;
            if (quietRounds < QUIET_ROUNDS) {
                LockSupport.parkNanos(this, pauseNanos);
                continue;
            }
            sleep.announce();
            if (allAsleep()) {
                LockSupport.park(this);
            }
            sleep.claim();
            quietRounds = 0;
        }
    }

    /** Hands the processor off if it is stuck. Returns whether it has begun a turn since the last look. */
    private boolean inspect(Watch watch, long elapsedNanos) {
        ProcessorLoop processor = watch.processor;
        long observed = processor.ownership.observe();
        long syscall = Ownership.isInSyscall(observed) ? processor.syscalls.get() : -1;
        boolean sameSyscall = syscall >= 0 && syscall == watch.syscall;
        watch.syscall = syscall;
        if (Ownership.turn(observed) != watch.turn) {
            watch.turn = Ownership.turn(observed);
            watch.stuckNanos = 0;
            return true;
        }
        watch.stuckNanos += elapsedNanos;
        if (watch.stuckNanos >= LONGEST_PAUSE_NANOS && !Ownership.isHeld(observed)) {
            // An idle processor can take over a shared poller, and any thread that waits behind this one.
            scheduler.balancer.wakeOne();
        }
        boolean due = watch.stuckNanos >= STUCK_NANOS || (sameSyscall && scheduler.blockingCalls.isWanted(processor));
        if (due && !Ownership.isHeld(observed)) {
            Scheduler.Handoff outcome = scheduler.handOff(processor, observed);
            if (outcome == Scheduler.Handoff.DONE && sameSyscall) {
                pauseNanos = SHORTEST_PAUSE_NANOS;
            } else if (outcome == Scheduler.Handoff.NO_CARRIER && watch.refusedTurn != watch.turn) {
                watch.refusedTurn = watch.turn;
                scheduler.count(Counter.HANDOFFS_REFUSED, 1);
            }
        }
        return false;
    }

    private boolean allAsleep() {
        for (Watch watch : watches) {
            if (!watch.processor.sleep.isSet()) {
                return false;
            }
        }
        return true;
    }
}
