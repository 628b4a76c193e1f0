package dev.ringpoll.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringpoll.Counter;
import dev.ringpoll.IoRuntime;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.List;

class BatchWindowTest {
    private static final Duration WINDOW = Duration.ofMillis(10);

    /** A pass is followed by a whole window, so passes with work cannot be more frequent than that. */
    @EveryBackend
    void arrivalsWithinAWindowAreServedTogetherAndAnIdleRuntimeSleeps(Config config) throws Exception {
        try (RuntimeFixture fixture =
                new RuntimeFixture(config.builder().processors(1).batchWindow(WINDOW))) {
            List<Link> links = fixture.links(200);
            links.forEach(link -> fixture.echo(link.fd()));
            Wait.untilSteady("the processor sleeps", WINDOW.multipliedBy(5), () -> fixture.count(Counter.PASSES));
            long sleeps = fixture.count(Counter.SLEEPS);
            long startNanos = System.nanoTime();
            for (Link link : links) {
                Bytes.send(link.peer(), 0, 10);
                Thread.sleep(Duration.ofNanos(300_000));
            }
            for (Link link : links) {
                Bytes.expect(link.peer(), 0, 10);
            }
            long windows = (System.nanoTime() - startNanos) / WINDOW.toNanos();
            assertThat(fixture.count(Counter.SLEEPS) - sleeps).isLessThanOrEqualTo(2 * windows + 4);
            Wait.untilSteady(
                    "the processor sleeps for good", WINDOW.multipliedBy(10), () -> fixture.count(Counter.POLLS));
        }
    }

    /** Were timers held back, no sleep could end before its window does. */
    @EveryBackend
    void aSleepEndsWithinAWindow(Config config) throws IOException {
        sleepWithinAWindow(config.builder());
        // This leaves sleeps to the JDK's timer thread.
        sleepWithinAWindow(config.builder().handoff(false));
    }

    private static void sleepWithinAWindow(IoRuntime.Builder builder) throws IOException {
        try (RuntimeFixture fixture = new RuntimeFixture(builder.processors(1).batchWindow(WINDOW))) {
            Wait.until(
                    "a short sleep takes less than a window",
                    () -> fixture.call(() -> {
                                long startNanos = System.nanoTime();
                                Thread.sleep(1);
                                return System.nanoTime() - startNanos < WINDOW.toNanos();
                            })
                            .get());
        }
    }

    @EveryBackend
    void deadlinesAndCallsFromOtherThreadsAreServed(Config config) throws IOException {
        try (RuntimeFixture fixture =
                new RuntimeFixture(config.builder().processors(2).batchWindow(WINDOW))) {
            Link link = fixture.link();
            link.fd().setReadDeadline(Wait.inMillis(2));
            assertThat(fixture.call(() -> link.fd().read(new byte[1])).failure())
                    .isInstanceOf(SocketTimeoutException.class);
            link.fd().setReadDeadline(null);
            Task<Void> read = Task.outside(() -> Bytes.expect(link.fd(), 0, 1)).blocked();
            Bytes.send(link.peer(), 0, 1);
            read.get();
        }
    }
}
