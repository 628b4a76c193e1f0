package dev.ringpoll.agent.hooks;

import dev.ringpoll.agent.rewrite.Hook;
import dev.ringpoll.descriptor.Borrowed;
import dev.ringpoll.scheduler.DefaultScheduler;
import dev.ringpoll.spi.CallHistory;
import dev.ringpoll.spi.Side;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Puts virtual threads on the runtime's processors and timers, and hands a processor off when one blocks its carrier. */
@SuppressWarnings("ReferenceEquality") // Schedulers are told apart by identity.
public final class ThreadHooks {
    private final DefaultScheduler scheduler;
    private final ForkJoinPool jdkScheduler;
    private final SchedulerView view;
    private final CallHistory markedCalls = new CallHistory();

    public ThreadHooks(DefaultScheduler scheduler, ForkJoinPool jdkScheduler) {
        this.scheduler = scheduler;
        this.jdkScheduler = jdkScheduler;
        this.view = new SchedulerView(scheduler, jdkScheduler);
    }

    /** @param chosen the JDK's choice: the scheduler that was asked for, the parent's, or its own */
    @Hook
    public Executor chooseScheduler(Executor chosen) {
        if (chosen != jdkScheduler && chosen != scheduler) {
            return chosen;
        }
        return view.isOurs() ? scheduler : jdkScheduler;
    }

    /** Returns null for a thread of another scheduler. */
    @Hook
    public @Nullable Future<?> scheduleWake(Executor threads, Runnable wake, long delay, TimeUnit unit) {
        return threads == scheduler ? scheduler.schedule(wake, unit.toNanos(delay)) : null;
    }

    @Hook
    public Executor schedulerView() {
        return view;
    }

    /** A socket's timeout is kept by its side, so the thread's park has none. */
    @Hook
    public Thread.State correctState(Thread.State state, Thread thread) {
        return state == Thread.State.WAITING
                        && LockSupport.getBlocker(thread) instanceof Side side
                        && side.hasDeadline()
                ? Thread.State.TIMED_WAITING
                : state;
    }

    /** What a platform thread runs in place of its task. */
    @Hook
    public @Nullable Runnable chooseTask(@Nullable Runnable task) {
        return task != null && SelectorLoops.shouldMove(task) ? () -> SelectorLoops.runOnVirtualThread(task) : task;
    }

    @Hook
    public boolean runsCurrentThread() {
        return scheduler.runsCurrentThread();
    }

    @Hook
    public void beginBlocking() {
        scheduler.beginBlocking(markedCalls);
    }

    @Hook
    public void beginPinnedPark() {
        if (LockSupport.getBlocker(Thread.currentThread()) instanceof Side side
                && side.descriptor() instanceof Borrowed socket) {
            socket.notePinnedPark();
        }
        try {
            scheduler.beginBlocking(new CallHistory());
        } catch (OutOfMemoryError _) {
            // A full heap is one reason to park on the carrier. The monitor hands the processor off.
        }
    }

    @Hook
    public void endBlocking() {
        scheduler.endBlocking();
    }
}
