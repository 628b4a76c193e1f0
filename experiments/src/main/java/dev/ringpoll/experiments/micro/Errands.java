package dev.ringpoll.experiments.micro;

import java.io.IOException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Runs batches of a benchmark's operations on a thread of the scheduler under test, which JMH's own threads are not.
 * Passing a batch over allocates nothing, and batches are long enough to drown its time.
 */
final class Errands implements AutoCloseable {
    private final Thread runner;
    private volatile @Nullable Batch batch;
    private volatile @Nullable Thread waiter;
    private volatile @Nullable Throwable failure;
    private volatile boolean closed;

    /** Some operations. */
    interface Batch {
        void run() throws IOException;
    }

    Errands(ThreadFactory threads) {
        runner = threads.newThread(this::runBatches);
        runner.start();
    }

    void run(Batch next) throws InterruptedException {
        waiter = Thread.currentThread();
        batch = next;
        LockSupport.unpark(runner);
        while (batch != null) {
            LockSupport.park();
            if (Thread.interrupted()) {
                throw new InterruptedException("a batch did not finish");
            }
        }
        if (failure != null) {
            throw new IllegalStateException("a batch failed", failure);
        }
    }

    private void runBatches() {
        while (!closed) {
            Batch current = batch;
            if (current == null) {
                LockSupport.park();
                continue;
            }
            try {
                current.run();
            } catch (IOException | RuntimeException | Error e) {
                failure = e;
            }
            batch = null;
            LockSupport.unpark(waiter);
        }
    }

    @Override
    public void close() {
        closed = true;
        LockSupport.unpark(runner);
    }
}
