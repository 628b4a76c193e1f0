package dev.ringpoll.uring.ring;

import dev.ringpoll.Statistic;
import dev.ringpoll.spi.Processor;
import dev.ringpoll.spi.Processors;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;

/** A processor whose loop an actor runs. */
final class ManualProcessor extends Processor {
    private final Queue<Runnable> posts = new ConcurrentLinkedQueue<>();

    void runPosts() {
        for (Runnable task = posts.poll(); task != null; task = posts.poll()) {
            task.run();
        }
    }

    @Override
    public void post(Runnable task) {
        posts.add(task);
    }

    @Override
    public void endPassEarly() {}

    @Override
    public void unparkFirst(Thread thread) {
        LockSupport.unpark(thread);
    }

    @Override
    public int index() {
        return 0;
    }

    @Override
    public void exit() {
        throw new AssertionError("nobody enters this processor");
    }

    @Override
    public int runnable() {
        return 0;
    }

    @Override
    public boolean isSaturated() {
        return true;
    }

    @Override
    public boolean hasQuickTurns() {
        return true;
    }

    @Override
    public Processors.Timer schedule(long delayNanos, Runnable action) {
        throw new AssertionError("nothing is timed on this processor");
    }

    @Override
    public void count(Statistic counter, long amount) {}
}
