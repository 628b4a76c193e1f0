package dev.ringpoll.conformance;

import static java.net.StandardSocketOptions.SO_RCVBUF;
import static java.net.StandardSocketOptions.SO_SNDBUF;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ringpoll.Counter;
import dev.ringpoll.IoRuntime;
import dev.ringpoll.epoll.EpollCounter;
import dev.ringpoll.uring.UringCounter;
import dev.ringpoll.uring.hybrid.ShortSubmitBackend;
import java.io.IOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Which writes wait for the end of their pass, and what the hybrid backend's ring holds afterwards. */
class GroupingTest {
    private static final int ROUNDS = 50;

    @Retention(RetentionPolicy.RUNTIME)
    @ParameterizedTest(allowZeroInvocations = true)
    @MethodSource("dev.ringpoll.conformance.Config#grouping")
    @interface EveryGroupingBackend {}

    @EveryGroupingBackend
    void repliesAreGroupedOnlyInBusyPasses(Config config) throws IOException {
        try (RuntimeFixture fixture = config.start(1)) {
            Link link = fixture.link();
            fixture.echo(link.fd());
            for (int i = 0; i < ROUNDS; i++) {
                link.ping(i);
            }
            assertThat(grouped(fixture)).isZero();
            try (Crowd _ = new Crowd(fixture)) {
                pingUntilGrouped(fixture, link);
            }
        }
    }

    @Test
    void aShortBurstAfterASleepIsNotBatched() throws IOException {
        try (RuntimeFixture fixture =
                new RuntimeFixture(Config.HYBRID.builder().processors(1).handoff(false))) {
            List<Link> links = fixture.links(20);
            links.forEach(link -> fixture.echo(link.fd()));
            for (Link link : links) {
                link.ping(0);
                link.ping(1);
            }
            long sleeps = fixture.count(Counter.SLEEPS);
            Wait.until(
                    "the processor sleeps",
                    () -> fixture.call(() -> fixture.count(Counter.SLEEPS)).get() > sleeps);

            // The processor cannot poll until all of the requests have arrived.
            fixture.run(() -> {
                        for (Link link : links) {
                            Bytes.send(link.peer(), 0, 8);
                        }
                    })
                    .get();
            for (Link link : links) {
                Bytes.expect(link.peer(), 0, 8);
            }
            assertThat(grouped(fixture)).isZero();
            assertThat(fixture.count(UringCounter.BATCHED_READS)).isZero();

            Crowd.sendForOnePoll(fixture, links, 0, 8);
            assertThat(fixture.count(UringCounter.BATCHED_READS)).isPositive();
        }
    }

    @EveryGroupingBackend
    void ofAReplyInSeveralWritesOnlyTheLastWaits(Config config) throws IOException {
        try (RuntimeFixture fixture = config.start(1);
                Crowd _ = new Crowd(fixture)) {
            Link link = fixture.link();
            Task<Void> server = fixture.run(() -> {
                for (byte[] buffer = new byte[4096]; link.fd().read(buffer) > 0; ) {
                    long before = grouped(fixture);
                    link.fd().write(buffer, 0, 10);
                    link.fd().write(buffer, 10, 10);
                    assertThat(grouped(fixture)).isEqualTo(before);
                    link.fd().write(buffer, 20, 12);
                }
            });
            pingUntilGrouped(fixture, link);
            link.peer().close();
            server.get();
        }
    }

    @EveryGroupingBackend
    void aThreadThatWritesToManySocketsNeverWaitsEvenIfItThenReadsThem(Config config) throws IOException {
        try (RuntimeFixture fixture = config.start(1);
                Crowd _ = new Crowd(fixture)) {
            List<Link> links = fixture.links(20);
            Task<Void> client = fixture.run(() -> {
                for (int i = 0; i < ROUNDS; i++) {
                    for (Link link : links) {
                        Bytes.send(link.fd(), i, 8);
                    }
                    for (Link link : links) {
                        link.fd().read(new byte[4096]);
                    }
                }
            });
            for (int i = 0; i < ROUNDS; i++) {
                for (Link link : links) {
                    Bytes.expect(link.peer(), i, 8);
                    Bytes.send(link.peer(), 0, 1);
                }
            }
            client.get();
            assertThat(grouped(fixture)).isZero();
        }
    }

    @EveryBackend
    void aBroadcastTakesOneTurnButAStreamOfWritesYields(Config config) throws IOException {
        try (RuntimeFixture fixture =
                new RuntimeFixture(config.builder().processors(1).handoff(false))) {
            List<Link> links = fixture.links(500);
            assertThat(turnsToWriteTo(fixture, links)).isOne();
            assertThat(turnsToWriteTo(fixture, Collections.nCopies(500, links.getFirst())))
                    .isGreaterThan(5);
        }
    }

    private static long turnsToWriteTo(RuntimeFixture fixture, List<Link> links) {
        return fixture.call(() -> {
                    long before = fixture.count(Counter.THREADS_RUN);
                    for (Link link : links) {
                        link.fd().write(new byte[8]);
                    }
                    return 1 + fixture.count(Counter.THREADS_RUN) - before;
                })
                .get();
    }

    @EveryGroupingBackend
    void aWriterOfASharedSocketNeverWaitsWithItsLockHeld(Config config) throws IOException {
        try (RuntimeFixture fixture = config.start(1);
                Crowd _ = new Crowd(fixture)) {
            Link shared = fixture.link();
            fixture.run(() -> Bytes.drain(shared.fd(), 0));
            ReentrantLock lock = new ReentrantLock();
            List<Link> links = fixture.links(4);
            links.forEach(link -> fixture.run(() -> {
                for (byte[] buffer = new byte[4096]; link.fd().read(buffer) > 0; ) {
                    lock.lock();
                    try {
                        shared.fd().write(buffer, 0, 1);
                    } finally {
                        lock.unlock();
                    }
                }
            }));
            for (int i = 0; i < ROUNDS; i++) {
                for (Link link : links) {
                    Bytes.send(link.peer(), 0, 1);
                }
                Bytes.take(shared.peer(), links.size());
                Bytes.send(shared.peer(), i, 1);
            }
            assertThat(grouped(fixture)).isZero();
        }
    }

    @EveryGroupingBackend
    void aReplyDoesNotWaitBehindSlowTurns(Config config) throws IOException {
        try (RuntimeFixture fixture =
                new RuntimeFixture(config.builder().processors(1).handoff(false))) {
            Link link = fixture.link();
            fixture.echo(link.fd());
            List<Task<Void>> slow = Stream.generate(() -> fixture.run(() -> {
                        while (!Thread.interrupted()) {
                            Libc.sleepPinned(Duration.ofNanos(100_000));
                            Thread.yield();
                        }
                    }))
                    .limit(20)
                    .toList();
            for (int i = 0; i < ROUNDS; i++) {
                link.ping(i);
            }
            assertThat(grouped(fixture)).isZero();
            slow.forEach(task -> task.thread.interrupt());
            Task.joinAll(slow);
        }
    }

    @Test
    void theRingHoldsNothingAfterFullSocketsResetsAndHandoffs() throws IOException {
        Set<Path> others = Proc.rings();
        try (RuntimeFixture fixture = Config.HYBRID.start(1)) {
            List<Link> links = fixture.links(100);
            try (Crowd _ = new Crowd(fixture)) {
                for (Link link : links) {
                    link.fd().setOption(SO_SNDBUF, 1);
                    link.peer().setOption(SO_RCVBUF, 1);
                    fixture.run(() -> {
                        for (byte[] buffer = new byte[4096]; link.fd().read(buffer) > 0; ) {
                            link.fd().write(buffer);
                        }
                    });
                }
                // No peer reads, so every socket fills up. Some are reset as a request reaches them.
                for (int round = 0; round < ROUNDS; round++) {
                    for (Link link : links.subList(round, links.size())) {
                        link.peer().write(ByteBuffer.allocate(1));
                    }
                    links.get(round).reset();
                    if (round % 10 == 1) {
                        Stall.untilHandoff(fixture).get();
                    }
                }
            }
            long submitted = Wait.untilSteady(
                    "every writer waits for room",
                    Duration.ofMillis(100),
                    () -> fixture.count(UringCounter.SUBMISSIONS));
            assertThat(fixture.count(UringCounter.RING_SENDS)).isPositive();
            assertThat(fixture.count(UringCounter.BATCHED_READS)).isPositive();
            assertThat(fixture.count(Counter.HANDOFFS)).isPositive();
            expectEmptyRings(others, submitted);
        }
    }

    @Test
    void noByteIsLostOrRepeatedAndTheRingHoldsNothingAfterShortSubmits() throws IOException {
        Config.HYBRID.assumeAvailable();
        Set<Path> others = Proc.rings();
        try (ShortSubmitBackend backend = new ShortSubmitBackend();
                RuntimeFixture fixture =
                        new RuntimeFixture(IoRuntime.builder().backend(backend).processors(1))) {
            Wait.until("the kernel takes part of a batch", () -> {
                new ExchangeRun(fixture, new SplittableRandom(1)).play();
                return backend.hasSubmittedPartOfABatch();
            });
            expectEmptyRings(others, fixture.count(UringCounter.SUBMISSIONS));
        }
    }

    @EveryGroupingBackend
    void aGroupedWriteReturnsInABusyRuntimeEvenIfThePeerNeverAnswers(Config config) throws IOException {
        try (RuntimeFixture fixture = config.start(1);
                Crowd _ = new Crowd(fixture)) {
            Link link = fixture.link();
            AtomicInteger writing = new AtomicInteger();
            fixture.run(() -> {
                byte[] buffer = new byte[4096];
                for (int count = link.fd().read(buffer);
                        count > 0;
                        count = link.fd().read(buffer)) {
                    writing.incrementAndGet();
                    link.fd().write(buffer, 0, count);
                    writing.decrementAndGet();
                }
            });
            pingUntilGrouped(fixture, link);
            Wait.until("the write returns", () -> writing.get() == 0);
        }
    }

    private static void expectEmptyRings(Set<Path> others, long submitted) throws IOException {
        assertThat(Proc.rings().stream().filter(ring -> !others.contains(ring)))
                .allSatisfy(ring -> assertThat(List.of("SqTail", "CqHead", "CqTail"))
                        .allSatisfy(name ->
                                assertThat(Proc.field(ring, name)).as(name).isEqualTo(Proc.field(ring, "SqHead"))))
                .anySatisfy(ring -> assertThat(Proc.field(ring, "CqTail")).isEqualTo(submitted));
    }

    static void pingUntilGrouped(RuntimeFixture fixture, Link link) {
        long before = grouped(fixture);
        Wait.until("a reply is grouped", () -> {
            link.ping(0);
            return grouped(fixture) > before;
        });
    }

    private static long grouped(RuntimeFixture fixture) {
        return Math.max(fixture.count(EpollCounter.GROUPED_WRITES), fixture.count(UringCounter.RING_SENDS));
    }
}
