package dev.ringpoll.agent.hooks;

import dev.ringpoll.scheduler.DefaultScheduler;
import java.util.concurrent.ForkJoinPool;

/**
 * The scheduler as the JDK's MXBean and {@code jcmd} see it. They need a {@link ForkJoinPool}; this one never has a task
 * or a worker. The number of processors is fixed, so while a program asks for another, new threads go to the JDK's pool.
 */
final class SchedulerView extends ForkJoinPool {
    private final DefaultScheduler ours;
    private final ForkJoinPool jdks;
    private volatile boolean resized;

    SchedulerView(DefaultScheduler ours, ForkJoinPool jdks) {
        super(1);
        this.ours = ours;
        this.jdks = jdks;
    }

    /** Whether new threads are to run on the runtime. */
    boolean isOurs() {
        return !resized && ours.isRunning();
    }

    @Override
    public void execute(Runnable task) {
        jdks.execute(task);
    }

    @Override
    public int getParallelism() {
        return isOurs() ? ours.processors() : jdks.getParallelism();
    }

    @Override
    public synchronized int setParallelism(int size) {
        int before = getParallelism();
        jdks.setParallelism(size);
        resized = size != ours.processors();
        return before;
    }

    @Override
    public int getPoolSize() {
        return ours.carriers() + (isOurs() ? 0 : jdks.getPoolSize());
    }

    @Override
    public int getActiveThreadCount() {
        return ours.mounted() + jdks.getActiveThreadCount();
    }

    @Override
    public long getQueuedTaskCount() {
        return ours.queued() + jdks.getQueuedTaskCount();
    }

    @Override
    public int getQueuedSubmissionCount() {
        return jdks.getQueuedSubmissionCount();
    }

    @Override
    public String toString() {
        return "ringpoll[parallelism = " + getParallelism() + ", size = " + getPoolSize() + ", mounted = "
                + getActiveThreadCount() + ", queued = " + getQueuedTaskCount() + "]";
    }
}
