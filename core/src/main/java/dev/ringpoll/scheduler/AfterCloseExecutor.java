package dev.ringpoll.scheduler;

import dev.ringpoll.jdk.FullHeap;
import dev.ringpoll.spi.Processors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs the virtual threads that outlive their runtime, on daemon threads that end when idle. */
final class AfterCloseExecutor {
    private static final int PARALLELISM = Math.max(4, Runtime.getRuntime().availableProcessors());
    private static final ForkJoinPool POOL = new ForkJoinPool(
            PARALLELISM,
            pool -> {
                var worker = ForkJoinPool.defaultForkJoinWorkerThreadFactory.newThread(pool);
                worker.setName("ringpoll-survivors");
                return worker;
            },
            null,
            true,
            0,
            PARALLELISM,
            1,
            pool -> true,
            200,
            TimeUnit.MILLISECONDS);

    private AfterCloseExecutor() {}

    static Processors.Timer schedule(Runnable action, long delayNanos) {
        while (true) {
            try {
                Future<?> timer = POOL.schedule(action, delayNanos, TimeUnit.NANOSECONDS);
                return () -> timer.cancel(false);
            } catch (OutOfMemoryError _) {
                FullHeap.pause();
            }
        }
    }

    /** Takes threads until the source gives null. */
    static void executeAll(Supplier<@Nullable Runnable> source) {
        for (Runnable thread = source.get(); thread != null; ) {
            try {
                POOL.execute(thread);
                thread = source.get();
            } catch (OutOfMemoryError _) {
                FullHeap.pause();
            }
        }
    }
}
