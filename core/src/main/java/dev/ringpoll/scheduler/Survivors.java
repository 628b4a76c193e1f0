package dev.ringpoll.scheduler;

import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;

/** Runs the virtual threads that outlive their runtime, on daemon threads that end when idle. */
final class Survivors {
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

    private Survivors() {}

    static void execute(Runnable thread) {
        POOL.execute(thread);
    }
}
