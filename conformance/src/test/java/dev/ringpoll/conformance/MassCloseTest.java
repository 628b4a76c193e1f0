package dev.ringpoll.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringpoll.FD;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** Closing many idle sockets beside threads whose turns are slow. A closer outside the runtime also depends on the kernel's scheduler, so it is not counted here. */
class MassCloseTest {
    private static final int SOCKETS = 200;

    @EveryBackend
    void aCloseDoesNotWaitForATurnEach(Config config) throws IOException {
        try (RuntimeFixture fixture =
                new RuntimeFixture(config.builder().processors(1).handoff(false))) {

            List<FD> sockets = fixture.ends(SOCKETS);
            fixture.blockedReads(sockets);
            AtomicLong slowTurns = new AtomicLong();
            List<Task<Void>> slow = Stream.generate(() -> fixture.run(() -> {
                        while (!Thread.interrupted()) {
                            Libc.sleepPinned(Duration.ofMillis(2));
                            slowTurns.incrementAndGet();
                            Thread.yield();
                        }
                    }))
                    .limit(4)
                    .toList();
            long turns = fixture.call(() -> {
                        long before = slowTurns.get();
                        for (FD socket : sockets) {
                            socket.close();
                        }
                        return slowTurns.get() - before;
                    })
                    .get();
            slow.forEach(task -> task.thread.interrupt());
            Task.joinAll(slow);
            assertThat(turns).isLessThan(SOCKETS / 2);
        }
    }
}
