package dev.ringpoll.experiments.programs;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/** A fixed job for virtual threads. They inherit the scheduler of the thread that runs it. */
public enum Program {
    /** Each thread waits for a message from each of its ten children. */
    TREE(111_111),
    PING_PONG(10_000),
    /** Eight producers and eight consumers, on one short queue. */
    QUEUE(40_000),
    /** 64 threads, which do a quarter of their work under one lock. */
    LOCK(32_000),
    MONITOR(32_000),
    /** A thousand threads share ten connections, and each waits a millisecond for a reply. */
    POOL(1_000),
    SLEEPS(50_000),
    /** A hundred pairs that exchange messages. Each wait has a timeout, which never comes. */
    TIMED_WAITS(20_000),
    /** Tasks that each compute for some tens of milliseconds on 4 MiB. */
    BURST(12),
    /** 64 clients start a thread for each request, and every hundredth request takes five hundred times as long. */
    MIXED(6_400);

    /** A microsecond or two of {@link #compute}. */
    private static final int STEPS = 1_000;

    /** Keeps the compiler from leaving the work out. */
    @SuppressWarnings({"unused", "ImmutableEnumChecker"})
    private static volatile long sink;

    /** How many operations one run has: threads, messages, or turns at a lock. */
    public final int operations;

    private interface Step {
        void run(int index) throws InterruptedException;
    }

    Program(int operations) {
        this.operations = operations;
    }

    void run() throws InterruptedException {
        switch (this) {
            case TREE -> tree(operations, new ArrayBlockingQueue<>(1));
            case PING_PONG -> exchange(1, false);
            case TIMED_WAITS -> exchange(100, true);
            case QUEUE -> {
                BlockingQueue<Integer> queue = new ArrayBlockingQueue<>(64);
                inParallel(
                        16,
                        thread -> repeat(operations / 8, item -> {
                            compute(STEPS);
                            if (thread % 2 == 0) {
                                queue.put(item);
                            } else {
                                sink = queue.take();
                            }
                        }));
            }
            case LOCK -> {
                ReentrantLock lock = new ReentrantLock();
                contend(_ -> {
                    lock.lock();
                    try {
                        compute(STEPS / 4);
                    } finally {
                        lock.unlock();
                    }
                });
            }
            case MONITOR -> {
                Object monitor = new Object();
                contend(_ -> {
                    synchronized (monitor) {
                        compute(STEPS / 4);
                    }
                });
            }
            case POOL -> {
                Semaphore connections = new Semaphore(10, true);
                inParallel(operations, _ -> {
                    connections.acquire();
                    Thread.sleep(1);
                    connections.release();
                });
            }
            case SLEEPS -> inParallel(operations, thread -> repeat(2, _ -> Thread.sleep(10 + thread % 20)));
            case BURST ->
                inParallel(operations, _ -> {
                    int[] image = new int[1 << 20];
                    repeat(image.length, pixel -> image[pixel] = (int) hash(pixel, 16));
                    sink = image[1];
                });
            case MIXED ->
                inParallel(
                        64,
                        client -> repeat(
                                operations / 64,
                                request -> inParallel(
                                        1, _ -> compute((client + request) % 100 == 0 ? 1_000 * STEPS : 2 * STEPS))));
        }
    }

    private static void tree(int threads, BlockingQueue<Integer> parent) throws InterruptedException {
        int counted = 1;
        if (threads > 1) {
            BlockingQueue<Integer> children = new SynchronousQueue<>();
            repeat(10, child -> start(child, _ -> tree(threads / 10, children)));
            for (int child = 0; child < 10; child++) {
                counted += children.take();
            }
        }
        if (counted != threads) {
            throw new AssertionError(counted + " of " + threads + " threads reported");
        }
        parent.put(counted);
    }

    private void exchange(int pairs, boolean timed) throws InterruptedException {
        inParallel(pairs, _ -> {
            List<Semaphore> turns = List.of(new Semaphore(1), new Semaphore(0));
            inParallel(
                    2,
                    side -> repeat(operations / pairs / 2, _ -> {
                        if (!timed) {
                            turns.get(side).acquire();
                        } else if (!turns.get(side).tryAcquire(1, TimeUnit.HOURS)) {
                            throw new AssertionError("a message was lost");
                        }
                        turns.get(1 - side).release();
                    }));
        });
    }

    private void contend(Step guarded) throws InterruptedException {
        inParallel(
                64,
                _ -> repeat(operations / 64, turn -> {
                    compute(3 * STEPS / 4);
                    guarded.run(turn);
                }));
    }

    private static void inParallel(int count, Step step) throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        repeat(count, index -> threads.add(start(index, step)));
        for (Thread thread : threads) {
            thread.join();
        }
    }

    private static void repeat(int count, Step step) throws InterruptedException {
        for (int i = 0; i < count; i++) {
            step.run(i);
        }
    }

    private static Thread start(int index, Step step) {
        return Thread.startVirtualThread(() -> {
            try {
                step.run(index);
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        });
    }

    private static void compute(int steps) {
        // A store at each call would make the threads share a cache line.
        if (hash(Thread.currentThread().threadId(), steps) == 0) {
            sink = 0;
        }
    }

    private static long hash(long seed, int steps) {
        long value = seed;
        for (int i = 0; i < steps; i++) {
            value = value * 31 + (value >>> 7) + 1;
        }
        return value;
    }
}
