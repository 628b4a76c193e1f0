package dev.ringpoll.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringpoll.Counter;
import dev.ringpoll.IoRuntime;
import dev.ringpoll.uring.HybridBackend;
import dev.ringpoll.uring.UringCounter;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** When the hybrid backend reads a file through a ring, and that no thread of the user's notices. */
class HybridFilesTest {
    @Test
    void aLoneReaderMakesBlockingCalls() throws IOException {
        try (RuntimeFixture fixture = Config.HYBRID.start(1);
                DirectReads reads = new DirectReads(fixture, 1)) {
            reads.await(100);
            assertThat(fixture.count(UringCounter.SUBMISSIONS)).isZero();
        }
    }

    @Test
    void moreReadersThanTheRingHasSlotsShareOneThreadThatEndsWithTheRuntime() throws IOException {
        Set<Path> others = Proc.runtimeThreads();
        try (RuntimeFixture fixture = Config.HYBRID.start(1);
                DirectReads reads = new DirectReads(fixture, 600)) {
            reads.await(3000);
            assertThat(fixture.count(UringCounter.SUBMISSIONS)).isGreaterThan(2000);
            assertThat(fixture.count(Counter.CARRIERS)).isLessThan(32);
        }
        Wait.until("the runtime's threads have ended", () -> others.containsAll(Proc.runtimeThreads()));
    }

    @Test
    void theRingCanBeTurnedOff() throws IOException {
        Config.requireUring();
        IoRuntime.Builder builder = IoRuntime.builder()
                .backend(HybridBackend.builder().ringFiles(false).build());
        try (RuntimeFixture fixture = new RuntimeFixture(builder.processors(1));
                DirectReads reads = new DirectReads(fixture, 32)) {
            reads.await(500);
            assertThat(fixture.count(UringCounter.SUBMISSIONS)).isZero();
        }
    }

    @Test
    void readsGoOnBesideAnUninterruptibleCall() throws IOException {
        try (RuntimeFixture fixture = Config.HYBRID.start(1);
                DirectReads reads = new DirectReads(fixture, 32)) {
            reads.await(500);
            try (UninterruptibleCall _ = new UninterruptibleCall(fixture, () -> {})) {
                // Every reader must finish a read in order to stop.
                reads.close();
            }
            assertThat(fixture.count(UringCounter.SUBMISSIONS)).isPositive();
        }
    }

    /** The kernel does not restart {@code epoll_wait}, so that call shows every interruption. */
    @Test
    void noNativeCallIsInterruptedUnderAuto() {
        Config.requireUring();
        // A new thread, since rings that other tests have closed may still interrupt this one.
        Task.outside(HybridFilesTest::makeNativeCallsBesideTheRings).get();
    }

    private static void makeNativeCallsBesideTheRings() throws IOException {
        try (RuntimeFixture fixture = new RuntimeFixture(IoRuntime.builder().processors(1))) {
            assertThat(waitInNativeCode())
                    .as("on the thread that started the runtime")
                    .isZero();
            Link link = fixture.link();
            fixture.echo(link.fd());
            try (DirectReads reads = new DirectReads(fixture, 32)) {
                for (int i = 0; i < 5; i++) {
                    try (Crowd _ = new Crowd(fixture)) {
                        GroupingTest.pingUntilGrouped(fixture, link);
                    }
                    reads.await(100);
                    assertThat(fixture.call(HybridFilesTest::waitInNativeCode).get())
                            .isZero();
                }
            }
        }
        assertThat(waitInNativeCode()).as("after the close").isZero();
    }

    private static int waitInNativeCode() {
        int epoll = (int) Libc.call("epoll_create1", 0);
        try (Arena arena = Arena.ofConfined()) {
            return (int) Libc.call("epoll_wait", epoll, arena.allocate(16).address(), 1, 60);
        } finally {
            Libc.call("close", epoll);
        }
    }
}
