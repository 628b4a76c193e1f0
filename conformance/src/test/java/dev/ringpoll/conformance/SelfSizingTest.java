package dev.ringpoll.conformance;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ringpoll.Counter;
import dev.ringpoll.FD;
import dev.ringpoll.FileOption;
import dev.ringpoll.pool.Lease;
import dev.ringpoll.uring.UringCounter;
import dev.ringpoll.uring.WritePath;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Queues and pools follow the load, unless their sizes were named. */
class SelfSizingTest {
    @Test
    void queuesGrowInABurstAndShrinkAfterIt() throws IOException {
        Config.assumeMultishotReceives();
        try (RuntimeFixture fixture = Config.MULTISHOT.start(1)) {
            long atStart = fixture.count(UringCounter.RING_BYTES);
            Wait.until("the queues grow", () -> {
                burst(fixture);
                return fixture.count(UringCounter.RING_BYTES) > atStart;
            });
            Link idle = fixture.link();
            fixture.echo(idle.fd()).blocked();
            Wait.until("the queues shrink", () -> fixture.count(UringCounter.RING_BYTES) == atStart);
            // A resize is counted just after it shows, and before the loop serves this.
            Task.outside(() -> idle.ping(0)).get();
            assertThat(fixture.count(UringCounter.RESIZES)).isGreaterThanOrEqualTo(2);
        }
    }

    @Test
    void namedSizesStayWhateverOverflows() throws IOException {
        try (RuntimeFixture fixture =
                Config.MULTISHOT.start(1, ring -> ring.cqEntries(16).poolBuffers(256))) {
            long atStart = fixture.count(UringCounter.RING_BYTES);
            Wait.until("the queue overflows", () -> {
                burst(fixture);
                return fixture.count(UringCounter.OVERFLOWS) > 0;
            });
            assertThat(fixture.count(UringCounter.RESIZES)).isZero();
            assertThat(fixture.count(UringCounter.RING_BYTES)).isEqualTo(atStart);
        }
    }

    @Test
    void thousandsOfBusyConnectionsNeedAFewMegabytes() throws IOException {
        try (RuntimeFixture fixture = Config.ADAPTIVE.start(1)) {
            List<FD> ends = fixture.ends(4096);
            Task.joinAll(ends.stream()
                    .map(end -> fixture.run(() -> {
                        for (int i = 0; i < 20; i++) {
                            Bytes.send(end, 0, 128);
                            Bytes.expect(end, 0, 128);
                        }
                    }))
                    .toList());
            assertThat(fixture.count(Counter.POOL_BYTES) + fixture.count(UringCounter.RING_BYTES))
                    .isLessThanOrEqualTo(8 << 20);
        }
    }

    @Test
    void registeredBuffersFollowTheSizeOfReadsAndAreUnpinnedWhenIdle() throws IOException {
        try (RuntimeFixture fixture = Config.REGISTERED.start(1)) {
            assertThat(fixture.count(Counter.POOL_BYTES)).isZero();
            Link link = fixture.link();
            fixture.run(() -> {
                        for (int size : new int[] {30_000, 10}) {
                            for (int i = 0; i < 12; i++) {
                                Bytes.send(link.peer(), 0, size);
                                Bytes.expect(link.fd(), 0, size);
                            }
                            Bytes.send(link.peer(), 0, size);
                            Wait.until("it has arrived", () -> link.fd().available() == size);
                            try (Lease lease = link.fd().readLease()) {
                                assertThat(Bytes.of(lease)).isEqualTo(Bytes.at(0, size));
                                assertThat(fixture.count(Counter.POOL_BYTES_IN_USE))
                                        .isLessThan(Math.max(1024, 2 * size));
                            }
                        }
                    })
                    .get();
            assertThat(fixture.count(Counter.FALLBACKS)).isZero();
            Wait.until("nothing is pinned", () -> fixture.count(Counter.POOL_BYTES) == 0);
            fixture.run(link::exchange).get();
        }
    }

    @Test
    void directFileCallsAndZeroCopySendsUseRegisteredBuffers() throws IOException {
        try (RuntimeFixture fixture = Config.REGISTERED.start(1, ring -> ring.writes(WritePath.ZERO_COPY))) {
            FD file = fixture.io.open(fixture.folder().resolve("data"), CREATE, READ, WRITE, FileOption.DIRECT);
            Link link = fixture.link();
            byte[] read = new byte[32 << 10];
            for (Task.Action call : List.<Task.Action>of(
                    () -> file.writeAt(Bytes.at(0, read.length), 0, read.length, 0),
                    () -> file.readAt(read, 0, read.length, 0),
                    () -> link.fd().write(read))) {
                long before = fixture.count(UringCounter.REGISTERED_TRANSFERS);
                // A thread that has lost its processor, as it may while classes load, takes other memory.
                Wait.until("a call names a registered buffer", () -> {
                    fixture.run(call).get();
                    return fixture.count(UringCounter.REGISTERED_TRANSFERS) > before;
                });
            }
            Bytes.expect(link.peer(), 0, read.length);
        }
    }

    /** Many sockets have many buffers' worth waiting when their first reads begin. */
    private static void burst(RuntimeFixture fixture) throws IOException {
        List<Link> links = fixture.links(600);
        for (Link link : links) {
            Bytes.send(link.peer(), 0, 8000);
        }
        Task.joinAll(fixture.call(() -> links.stream()
                        .map(link -> fixture.run(() -> Bytes.expect(link.fd(), 0, 8000)))
                        .toList())
                .get());
        for (Link link : links) {
            link.reset();
            link.fd().close();
        }
    }
}
