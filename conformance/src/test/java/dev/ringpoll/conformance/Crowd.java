package dev.ringpoll.conformance;

import java.util.List;
import java.util.stream.Stream;

/** Runtime threads that only yield, so that every pass is a busy one with quick turns, and writes can be grouped. */
final class Crowd implements AutoCloseable {
    private static final int THREADS_PER_PROCESSOR = 20;
    private static final int MORE_TURNS_THAN_A_PASS = 200;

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

    /**
     * Has every peer send, and one poll of a saturated processor find it all. The runtime must have one processor, and
     * no handoff.
     */
    static void sendForOnePoll(RuntimeFixture fixture, List<Link> links, int position, int length) {
        fixture.run(() -> {
                    yieldForAPass();
                    for (Link link : links) {
                        Bytes.send(link.peer(), position, length);
                    }
                    // A processor that went to sleep before that poll would no longer count as saturated.
                    yieldForAPass();
                })
                .get();
    }

    private static void yieldForAPass() {
        for (int turn = 0; turn < MORE_TURNS_THAN_A_PASS; turn++) {
            Thread.yield();
        }
    }

    @Override
    public void close() {
        dismissed = true;
        Task.joinAll(threads);
    }
}
