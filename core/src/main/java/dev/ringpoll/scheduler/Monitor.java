package dev.ringpoll.scheduler;

import static dev.ringpoll.linux.Abi.PR_SET_TIMERSLACK;
import static dev.ringpoll.linux.Abi.SYS_prctl;

import dev.ringpoll.jdk.FullHeap;
import dev.ringpoll.linux.SyscallThread;
import dev.ringpoll.linux.Syscalls;
import dev.ringpoll.thread.Uninterruptibly;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * Go's {@code sysmon}: a thread that looks at each processor through a {@link ProcessorMonitor}, at intervals that
 * shorten while it finds stalls. It sleeps while the runtime is idle.
 */
final class Monitor {
    static final long SHORTEST_PAUSE_NANOS = 20_000;
    static final long LONGEST_PAUSE_NANOS = 5_000_000;
    private static final long SHORT_PAUSE_NANOS = 250_000;
    /**
     * Quiet rounds before a sleep. Sleeping sooner would make a lightly loaded runtime wake the monitor for each
     * application request.
     */
    private static final int QUIET_ROUNDS = 4;

    private final Scheduler scheduler;
    private final ProcessorMonitor[] processorMonitors;
    private final SleepFlag sleep = new SleepFlag();
    final Thread thread = new SyscallThread("ringpoll-monitor") {
        @Override
        protected void work() {
            watch();
        }
    };

    /** Only a hint, which any thread may lower. */
    private volatile long pauseNanos = LONGEST_PAUSE_NANOS;

    private volatile boolean stopped;

    /** Accessed only by the monitor's thread, like the next field. */
    private long lastLookNanos = System.nanoTime();

    private int quietRounds;

    Monitor(Scheduler scheduler, List<ProcessorLoop> processors) {
        this.scheduler = scheduler;
        this.processorMonitors = processors.stream()
                .map(processor -> new ProcessorMonitor(scheduler, processor))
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
        shortenPause(SHORT_PAUSE_NANOS, LONGEST_PAUSE_NANOS / 2);
    }

    /** Stores half of {@code nanos}, because the monitor's next look doubles the pause. */
    private void shortenPause(long nanos, long ifOverNanos) {
        if (pauseNanos > ifOverNanos) {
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
        long elapsedNanos = Math.min(nowNanos - lastLookNanos, LONGEST_PAUSE_NANOS);
        lastLookNanos = nowNanos;
        // As in Go, the pause doubles while no processor needs a short one.
        long nextNanos = Math.min(2 * pauseNanos, LONGEST_PAUSE_NANOS);
        boolean quiet = true;
        for (ProcessorMonitor processorMonitor : processorMonitors) {
            quiet &= processorMonitor.isIdle();
            nextNanos = Math.min(nextNanos, processorMonitor.inspect(nowNanos, elapsedNanos));
        }
        pauseNanos = nextNanos;
        quietRounds = quiet ? quietRounds + 1 : 0;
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
