package dev.ringpoll.scheduler;

import dev.ringpoll.jdk.FullHeap;
import dev.ringpoll.spi.Processor;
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
                return start(new WaitTimer(wake, unit.toNanos(delay)));
            } catch (OutOfMemoryError _) {
                FullHeap.pause();
            }
        }
    }

    private WaitTimer start(WaitTimer timer) {
        Processor held = scheduler.enter();
        if (held != null) {
            try {
                timer.startOn(held);
            } finally {
                held.exit();
            }
            return timer;
        }
        Processor other = scheduler.forExternalThread();
        if (!scheduler.isStopped()) {
            other.post(new WaitTimer.Start(timer, other));
        }
        // A processor that stops hands over what was posted before. If that includes this timer, it still fires once.
        if (scheduler.isStopped()) {
            timer.startAfterClose();
        }
        return timer;
    }
}
