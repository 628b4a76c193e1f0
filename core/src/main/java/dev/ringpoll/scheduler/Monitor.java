package dev.ringpoll.scheduler;

import static dev.ringpoll.linux.Abi.PR_SET_TIMERSLACK;
import static dev.ringpoll.linux.Abi.SYS_prctl;
import static dev.ringpoll.policy.StallPolicy.SHORT_PAUSE_NANOS;
import static dev.ringpoll.policy.StallPolicy.USUAL_PAUSE_NANOS;

import dev.ringpoll.jdk.FullHeap;
import dev.ringpoll.linux.SyscallThread;
import dev.ringpoll.linux.Syscalls;
import dev.ringpoll.policy.StallPolicy;
import dev.ringpoll.thread.Uninterruptibly;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * Go's {@code sysmon}: a thread that looks at each processor through a {@link ProcessorMonitor}, at intervals that
 * shorten while it finds stalls. It sleeps while the runtime is idle.
 */
final class Monitor {
    static final long SHORTEST_PAUSE_NANOS = 20_000;

    /**
     * Quiet rounds before a sleep. Sleeping sooner would make a lightly loaded runtime wake the monitor for each
     * application request.
     */
    private static final int QUIET_ROUNDS = 4;

    private final Scheduler scheduler;
    private final ProcessorMonitor[] processorMonitors;
    final StallPolicy policy;
    private final DisplacedThreads displaced;
    private final UsageSampler usage;
    private final SleepFlag sleep = new SleepFlag();
    final Thread thread = new SyscallThread("ringpoll-monitor") {
        @Override
        protected void work() {
            watch();
        }
    };

    /** Only a hint, which any thread may lower. */
    private volatile long pauseNanos = USUAL_PAUSE_NANOS;

    /** Whether that pause was asked for, and so grows only step by step. */
    private volatile boolean urgent;

    private volatile boolean stopped;

    /** Accessed only by the monitor's thread, like the fields below. */
    private long lastLookNanos = System.nanoTime();

    private int quietRounds;
    private boolean inDoubt;

    Monitor(Scheduler scheduler, List<ProcessorLoop> processors) {
        this.scheduler = scheduler;
        this.policy = new StallPolicy(processors.size(), Runtime.getRuntime().availableProcessors(), lastLookNanos);
        this.displaced = new DisplacedThreads(policy);
        this.usage = new UsageSampler(scheduler, processors);
        this.processorMonitors = processors.stream()
                .map(processor -> new ProcessorMonitor(scheduler, processor, policy, displaced))
                .toArray(ProcessorMonitor[]::new);
    }

    /**
     * Called when a processor has woken. The processor cleared its own sleep flag first, which the monitor reads after
     * setting this one.
     */
    void resume() {
        if (sleep.claim()) {
            LockSupport.unpark(thread);
        }
    }

    /** Called when work may be waiting behind a blocking call. */
    void lookNow() {
        shortenPause(SHORTEST_PAUSE_NANOS, 4 * SHORTEST_PAUSE_NANOS);
    }

    /** Called when threads were queued and no processor was woken for them, so they may be held up. */
    void lookSoon() {
        shortenPause(SHORT_PAUSE_NANOS, USUAL_PAUSE_NANOS / 2);
    }

    /** Stores half of {@code nanos}, because the monitor's next look doubles the pause. */
    private void shortenPause(long nanos, long ifOverNanos) {
        if (pauseNanos > ifOverNanos) {
            urgent = true;
            pauseNanos = nanos / 2;
            LockSupport.unpark(thread);
        }
    }

    void stop() {
        stopped = true;
        LockSupport.unpark(thread);
        Uninterruptibly.await(thread::join);
    }

    private void watch() {
        Syscalls.call(SYS_prctl, PR_SET_TIMERSLACK, 1_000, 0);
        while (!stopped) {
            Thread.interrupted();
            try {
                look();
                pause();
            } catch (OutOfMemoryError _) {
                FullHeap.pause();
            } catch (Throwable broken) {
                scheduler.fail(broken);
            }
        }
    }

    private void look() {
        scheduler.scheduleStranded();
        long nowNanos = System.nanoTime();
        // A long gap is a collector's pause or a busy CPU, which delayed the carriers as much as the monitor.
        long elapsedNanos = Math.min(nowNanos - lastLookNanos, USUAL_PAUSE_NANOS);
        lastLookNanos = nowNanos;
        displaced.update(nowNanos, elapsedNanos);
        int busy = displaced.computing();
        boolean quiet = busy == 0;
        for (ProcessorMonitor processorMonitor : processorMonitors) {
            busy += processorMonitor.isAwake() ? 1 : 0;
            quiet &= processorMonitor.isIdle();
        }
        // A calm pause is as long as all the quiet rounds of a wary monitor.
        quietRounds = !quiet ? 0 : pauseNanos > USUAL_PAUSE_NANOS ? QUIET_ROUNDS : quietRounds + 1;
        boolean freeCpu = policy.hasFreeCpu(Math.max(1, busy));

        // As in Go, a short pause doubles while no processor needs one.
        long nextNanos = pauseNanos < USUAL_PAUSE_NANOS && urgent ? 2 * pauseNanos : Long.MAX_VALUE;
        boolean inTurn = false;
        for (ProcessorMonitor processorMonitor : processorMonitors) {
            nextNanos = Math.min(nextNanos, processorMonitor.inspect(nowNanos, elapsedNanos, freeCpu));
            inTurn |= processorMonitor.isInTurn();
        }
        urgent = nextNanos < USUAL_PAUSE_NANOS;
        // A turn that is found after a calm pause may be old already, so one more look comes soon.
        inDoubt = inTurn && !inDoubt;
        pauseNanos = Math.min(nextNanos, policy.pauseNanos(nowNanos, freeCpu, inDoubt));
        usage.sampleIfDue(nowNanos);
    }

    private void pause() {
        if (quietRounds < QUIET_ROUNDS) {
            LockSupport.parkNanos(this, pauseNanos);
            return;
        }
        sleep.announce();
        long sleepNanos = Long.MAX_VALUE;
        for (ProcessorMonitor processorMonitor : processorMonitors) {
            sleepNanos = Math.min(sleepNanos, processorMonitor.nanosUntilNeeded());
        }
        LockSupport.parkNanos(this, sleepNanos);
        sleep.claim();
        quietRounds = 0;
    }
}
