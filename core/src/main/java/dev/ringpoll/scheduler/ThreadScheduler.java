package dev.ringpoll.scheduler;

import dev.ringpoll.jdk.VirtualThreads;
import dev.ringpoll.thread.OwnThread;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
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
    static Executor of(Scheduler scheduler, boolean handoff) throws IOException {
        return handoff && OwnThread.call(ThreadScheduler::poolsGetBareThreads)
                ? new ThreadScheduler(scheduler)
                : scheduler::execute;
    }

    /**
     * JDK 25 gives a pool its threads as it does any executor. JDK 26 submits them in tasks that hide whether a thread has run before,
     * and the pool's own workers would run those. An update of 25 may follow, so this tries it.
     */
    private static boolean poolsGetBareThreads() {
        List<Runnable> given = new ArrayList<>();
        try (ForkJoinPool pool = new ForkJoinPool(1) {
            @Override
            public void execute(Runnable thread) {
                given.add(thread);
            }
        }) {
            VirtualThreads.factory(pool).newThread(() -> {}).start();
        }
        given.forEach(Runnable::run);
        return !given.isEmpty();
    }

    @Override
    public void execute(Runnable thread) {
        scheduler.execute(thread);
    }

    @Override
    public ScheduledFuture<?> schedule(Runnable wake, long delay, TimeUnit unit) {
        return WaitTimer.start(scheduler, wake, unit.toNanos(delay));
    }
}
