package dev.ringpoll.scheduler;

import dev.ringpoll.jdk.FullHeap;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;

/**
 * The scheduler as the JDK's virtual threads see it. They ask their scheduler for the timer of a sleep or a timed wait
 * only if it is a {@link ForkJoinPool}, and otherwise use a thread of the JDK's. This pool never gets a task or a
 * worker.
 */
final class ThreadScheduler extends ForkJoinPool {
    private final Scheduler scheduler;

    private ThreadScheduler(Scheduler scheduler) {
        super(1);
        this.scheduler = scheduler;
    }

    /** Without handoffs a processor's timers wait for a stuck thread, so the JDK's are used. */
    static Executor of(Scheduler scheduler, boolean handoff) {
        return handoff ? new ThreadScheduler(scheduler) : scheduler::execute;
    }

    @Override
    public void execute(Runnable thread) {
        scheduler.execute(thread);
    }

    /** Called on the carrier, as the thread's turn ends. If this threw, the JDK would lose the thread. */
    @Override
    public ScheduledFuture<?> schedule(Runnable wake, long delay, TimeUnit unit) {
        while (true) {
            try {
                WaitTimer timer = new WaitTimer(wake, unit.toNanos(delay));
                timer.startOn(scheduler);
                return timer;
            } catch (OutOfMemoryError _) {
                FullHeap.pause();
            }
        }
    }
}
