package dev.ringpoll.conformance;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ringpoll.Counter;
import dev.ringpoll.FD;
import dev.ringpoll.Stats;
import dev.ringpoll.epoll.EpollCounter;
import dev.ringpoll.uring.UringCounter;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ObservabilityTest {
    private static final int EXCHANGES = 60;

    @EveryPolicy
    void aBlockedCallsBlockerSaysWhatItWaitsFor(Config config) throws IOException {
        try (RuntimeFixture fixture = config.start(1)) {
            Link link = fixture.link().narrow();
            FD listener = fixture.listen();
            String peerPort = Integer.toString(((InetSocketAddress) link.peer().getLocalAddress()).getPort());
            String listenerPort = Integer.toString(((InetSocketAddress) listener.localAddress()).getPort());
            assertThat(blocker(fixture.blockedRead(link.fd()))).contains("read", peerPort);
            assertThat(blocker(fixture.blockedWrite(link.fd()))).contains("write", peerPort);
            assertThat(blocker(fixture.call(listener::accept))).contains("accept", listenerPort);
        }
    }

    private static String blocker(Task<?> task) {
        Object[] blocker = new Object[1];
        Wait.until("it is parked", () -> (blocker[0] = LockSupport.getBlocker(task.thread)) != null);
        return blocker[0].toString();
    }

    @EveryConfig
    void countersShowThatTheNamedVariantRan(Config config) throws IOException {
        try (RuntimeFixture fixture = config.start(1)) {
            FD listener = fixture.listen();
            Task<FD> accept = fixture.call(listener::accept).blocked();
            SocketChannel peer = fixture.dial(listener);
            Task<Void> echo = fixture.echo(accept.get());
            for (int i = 0; i < 20; i++) {
                echo.blocked();
                new Link(accept.get(), peer).ping(i);
            }
            Stats stats = fixture.io.stats();
            assertThat(stats.get(Counter.EVENTS)).isPositive();
            assertThat(stats.get(UringCounter.SUBMISSIONS) > 0)
                    .as("submissions")
                    .isEqualTo(config.isUring());
            assertThat(stats.get(UringCounter.ZERO_COPY_SENDS) > 0)
                    .as("zero-copy sends")
                    .isEqualTo(config == Config.ZERO_COPY);
            assertThat(stats.get(UringCounter.FIXED_DESCRIPTOR_USES) > 0)
                    .as("fixed descriptors")
                    .isEqualTo(config == Config.FIXED_DESCRIPTORS);
            assertThat(stats.get(UringCounter.MULTISHOT_ACCEPTS) > 0)
                    .as("multishot accepts")
                    .isEqualTo(config == Config.MULTISHOT_ACCEPT);
            if (!config.isUring()) {
                assertThat(stats.get(EpollCounter.SKIPPED_READS) > 0)
                        .as("skipped reads")
                        .isEqualTo(config != Config.EPOLL);
            }
            if (config == Config.RING_WRITES) {
                assertThat(stats.get(UringCounter.RING_SENDS)).isGreaterThanOrEqualTo(19);
            }
            int ofBackend = (config.needsUring() ? UringCounter.values().length : 0)
                    + (config.isUring() ? 0 : EpollCounter.values().length);
            assertThat(stats.asMap())
                    .hasSize(Counter.values().length + ofBackend)
                    .containsEntry("open_descriptors", 2L);
        }
    }

    @Test
    void theDefaultKeepsOnePollForLargeMessagesAndOneReceiveForSmallOnes() throws IOException {
        Config.assumeMultishotReceives();
        try (RuntimeFixture fixture = Config.ADAPTIVE.start(1)) {
            Link link = fixture.link();
            Task<Void> echo = fixture.echo(link.fd());
            exchange(echo, link, 2000);
            long submissions = fixture.count(UringCounter.SUBMISSIONS);
            exchange(echo, link, 2000);
            assertThat(fixture.count(UringCounter.SUBMISSIONS) - submissions).isLessThan(EXCHANGES / 4);

            exchange(echo, link, 20);
            long emptyReads = fixture.count(Counter.WOULD_BLOCK);
            long events = fixture.count(Counter.EVENTS);
            exchange(echo, link, 20);
            assertThat(fixture.count(Counter.WOULD_BLOCK)).isEqualTo(emptyReads);
            assertThat(fixture.count(Counter.EVENTS) - events).isLessThan(EXCHANGES * 5 / 4);
        }
    }

    private static void exchange(Task<Void> echo, Link link, int bytes) throws IOException {
        for (int i = 0; i < EXCHANGES; i++) {
            echo.blocked();
            Bytes.send(link.peer(), 0, bytes);
            Bytes.expect(link.peer(), 0, bytes);
        }
    }

    @ParameterizedTest
    @CsvSource({"ADAPTIVE, false", "COOPERATIVE, true"})
    void onlyARingThatCannotBeRescuedTakesWritesToThePageCache(Config config, boolean inRing, @TempDir Path folder)
            throws IOException {
        try (RuntimeFixture fixture = config.start(1);
                FD file = fixture.io.open(folder.resolve("file"), CREATE_NEW, WRITE)) {
            fixture.run(() -> {
                        for (int i = 0; i < EXCHANGES; i++) {
                            file.write(new byte[100]);
                        }
                    })
                    .get();
            assertThat(fixture.count(UringCounter.SUBMISSIONS) >= EXCHANGES).isEqualTo(inRing);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"before", "after"})
    void aFlightRecordingBegunAtAnyTimeShowsHandoffsOverflowsAndEmptyPools(String when, @TempDir Path folder)
            throws Exception {
        ChildJvm.of(Recorded.class, when, folder.resolve("events.jfr").toString())
                .succeeds();
    }

    /** Begins to record before or after the JVM's first runtime has started. */
    static final class Recorded {
        private Recorded() {}

        public static void main(String[] arguments) throws IOException {
            if (arguments[0].equals("after")) {
                Config.PROVIDED.start(1).close();
            }
            List<String> names = List.of("dev.ringpoll.Handoff", "dev.ringpoll.Overflow", "dev.ringpoll.EmptyPool");
            Path file = Path.of(arguments[1]);
            try (Recording recording = new Recording()) {
                names.forEach(recording::enable);
                recording.start();
                try (RuntimeFixture fixture = Config.EPOLL.start(1);
                        Stall _ = Stall.pinned(fixture)) {
                    fixture.run(Thread::yield).get();
                }
                try (RuntimeFixture fixture = new RuntimeFixture(Config.PROVIDED
                        .builder(ring -> ring.sqEntries(8).cqEntries(16).poolBuffers(8))
                        .processors(1)
                        .handoff(false))) {
                    List<Link> links = fixture.links(100);
                    List<Task<Integer>> reads =
                            fixture.blockedReads(links.stream().map(Link::fd).toList());
                    try (Stall _ = Stall.pinned(fixture)) {
                        for (Link link : links) {
                            Bytes.send(link.peer(), 0, 1);
                        }
                    }
                    Task.joinAll(reads);
                }
                recording.dump(file);
            }
            assertThat(RecordingFile.readAllEvents(file).stream()
                            .map(event -> event.getEventType().getName()))
                    .containsAll(names);
        }
    }
}
