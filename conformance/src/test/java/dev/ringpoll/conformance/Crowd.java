package dev.ringpoll.conformance;

import java.util.List;
import java.util.stream.Stream;

/** Runtime threads that only yield, so that every pass is a busy one with quick turns, and writes can be grouped. */
final class Crowd implements AutoCloseable {
    private static final int THREADS_PER_PROCESSOR = 20;

    private final List<Task<Void>> threads;
    private volatile boolean dismissed;

    Crowd(RuntimeFixture fixture) {
        threads = Stream.generate(() -> Task.run(fixture.io.threadFactory(), () -> {
                    while (!dismissed) {
                        Thread.yield();
                    }
                }))
                .limit((long) THREADS_PER_PROCESSOR * fixture.io.processors())
                .toList();
    }

    /** Has the caller's processor count as saturated, without a second thread. */
    static void saturate() {
        for (int turn = 0; turn < 100; turn++) {
            Thread.yield();
        }
    }

    @Override
    public void close() {
        dismissed = true;
        Task.joinAll(threads);
    }
}
