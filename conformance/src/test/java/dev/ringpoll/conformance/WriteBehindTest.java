package dev.ringpoll.conformance;

import static java.net.StandardSocketOptions.SO_LINGER;
import static java.net.StandardSocketOptions.SO_RCVBUF;
import static java.net.StandardSocketOptions.SO_SNDBUF;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchIOException;

import dev.ringpoll.Counter;
import dev.ringpoll.FD;
import dev.ringpoll.uring.UringCounter;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.time.Duration;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntSupplier;

/** What changes in the contract when the runtime owns the write buffer. */
class WriteBehindTest {
    private static final int PIECE = 1000;
    /** Longer than a delayed acknowledgement, which makes a little more room. */
    private static final Duration SETTLED = Duration.ofMillis(300);

    private static final int SOL_SOCKET = 1;
    private static final int SEND_BUFFER = 7;
    private static final int IPPROTO_TCP = 6;
    private static final int TCP_NOTSENT_LOWAT = 25;

    @EveryBackend
    void aWriteThatRacesAShutdownIsDeliveredOrThrows(Config config) throws IOException {
        try (RuntimeFixture fixture =
                new RuntimeFixture(config.builder().processors(1).writeBehind(true))) {
            for (Link link : fixture.links(200)) {
                Task<Integer> writes = fixture.call(() -> {
                    int accepted = 0;
                    try {
                        for (; accepted < 500; accepted++) {
                            link.fd().write(new byte[1]);
                            Thread.yield();
                        }
                    } catch (SocketException _) {
                        // The output is shut.
                    }
                    return accepted;
                });
                link.peer().read(ByteBuffer.allocate(1));
                link.fd().shutdownOutput();
                assertThat(link.peer().socket().getInputStream().readAllBytes()).hasSize(writes.get() - 1);
            }
        }
    }

    @EveryConfig
    void whatOnePassWritesToASocketLeavesAsOneSendWithoutAFlush(Config config) throws IOException {
        try (RuntimeFixture fixture =
                new RuntimeFixture(config.builder().processors(1).handoff(false).writeBehind(true))) {
            List<Link> links = fixture.links(10);
            List<Memory> kinds = List.of(Memory.values());
            long before = sends(fixture);
            fixture.run(() -> {
                        for (int i = 0; i < 6; i++) {
                            for (Link link : links) {
                                kinds.get(i % kinds.size()).write(link.fd(), Bytes.at(10L * i, 10));
                            }
                        }
                    })
                    .get();
            links.forEach(
                    link -> Task.outside(() -> Bytes.expect(link.peer(), 0, 60)).get());
            Wait.until("the sends are counted", () -> sends(fixture) - before >= links.size());
            assertThat(sends(fixture) - before).isEqualTo(links.size());
        }
    }

    /** A plain write would have put these bytes in the kernel, which delivers them however slowly the peer reads. */
    @EveryBackend
    void aCloseNeverDependsOnThePeerAndEveryAcceptedByteArrives(Config config) throws IOException {
        Random random = new Random(1);
        try (RuntimeFixture fixture = start(config)) {
            List<Transport> transports = List.of(Transport.values());
            for (int i = 0; i < 24; i++) {
                Link link = fixture.link(transports.get(i % transports.size()));
                int largest = 2 << random.nextInt(5, 13);
                long written =
                        fixture.call(() -> link.fd().write(Bytes.at(0, 1))).get();
                if (i >= transports.size()) {
                    link.fd().setOption(SO_SNDBUF, random.nextInt(1, 2 << random.nextInt(10, 17)));
                }
                written = fill(fixture, link, written, () -> random.nextInt(1, largest), Duration.ofMillis(10));
                link.fd().setWriteDeadline(Instant.MIN);
                fixture.run(link.fd()::close).get();
                assertThat(Bytes.drain(link.peer(), 0)).isEqualTo(written);
            }
        }
    }

    @EveryBackend
    void aCloseGetsPastALimitOnUnsentBytes(Config config) throws IOException {
        try (RuntimeFixture fixture = start(config)) {
            Link link = fixture.link();
            Libc.setSocketOption(link.fd(), IPPROTO_TCP, TCP_NOTSENT_LOWAT, 16 << 10);
            long written = fill(fixture, link, 0, () -> PIECE, SETTLED);
            assertHasBacklog(fixture, link);
            fixture.run(link.fd()::close).get();
            assertThat(Bytes.drain(link.peer(), 0)).isEqualTo(written);
        }
    }

    @EveryConfig
    void aStalledBacklogBlocksTheWriterAndLeavesByItselfOnceThePeerReads(Config config) throws IOException {
        try (RuntimeFixture fixture = start(config)) {
            Stalled stalled = stall(fixture, 1).getFirst();
            assertThat(stalled.written()).isLessThan(Link.TOO_MUCH);
            Task.outside(() -> Bytes.expect(stalled.link().peer(), 0, stalled.written()))
                    .get();
        }
    }

    @EveryBackend
    void flushAndShutdownWaitUnderTheDeadlineAndLoseNothing(Config config) throws IOException {
        try (RuntimeFixture fixture = start(config)) {
            Stalled stalled = stall(fixture, 1).getFirst();
            Link link = stalled.link();
            for (Task.Action call : List.<Task.Action>of(link.fd()::flush, link.fd()::shutdownOutput)) {
                link.fd().setWriteDeadline(null);
                Task<Void> waiting = fixture.run(call).blocked();
                link.fd().setWriteDeadline(Wait.inMillis(1));
                assertThat(waiting.failure()).isInstanceOf(SocketTimeoutException.class);
            }
            link.fd().setWriteDeadline(null);
            Task<Void> shutdown = fixture.run(link.fd()::shutdownOutput).blocked();
            assertThat(Bytes.drain(link.peer(), 0)).isEqualTo(stalled.written());
            shutdown.get();
            assertThat(fixture.call(() -> link.fd().write(new byte[1])).failure())
                    .hasMessageContaining("EPIPE");
        }
    }

    @EveryBackend
    void everyWayOfClosingSendsTheBacklogFirst(Config config) throws IOException {
        try (RuntimeFixture fixture = start(config)) {
            List<Stalled> sockets = stall(fixture, 2);
            List<Task.Action> closes = List.of(sockets.getFirst().link().fd()::close, fixture.io::close);
            for (int i = 0; i < sockets.size(); i++) {
                Task<Void> close = Task.outside(closes.get(i)).blocked();
                assertThat(Bytes.drain(sockets.get(i).link().peer(), 0))
                        .isEqualTo(sockets.get(i).written());
                close.get();
            }
        }
    }

    @EveryBackend
    void aCloseThatGivesUpCountsExactlyTheBytesThatThePeerDoesNotGet(Config config) throws IOException {
        try (RuntimeFixture fixture = start(config)) {
            List<Stalled> sockets = stall(fixture, 3);
            Link orderly = sockets.get(0).link();
            Link aborted = sockets.get(1).link();
            Link unread = sockets.get(2).link();
            orderly.fd().setWriteDeadline(Wait.inMillis(20));
            aborted.fd().setOption(SO_LINGER, 0);
            unread.fd().setWriteDeadline(Instant.MIN);
            Bytes.send(unread.peer(), 0, 1);
            for (Stalled stalled : sockets) {
                Link link = stalled.link();
                IOException failure =
                        (IOException) fixture.run(link.fd()::close).failure();
                long delivered = stalled.written() - FD.bytesUnsent(failure);
                assertThat(failure)
                        .isInstanceOf(SocketTimeoutException.class)
                        .hasMessageContaining("after " + delivered + " bytes");
                assertThat(link.fd().isOpen()).isFalse();
                Bytes.expect(link.peer(), 0, delivered);
                if (link.equals(orderly)) {
                    assertThat(FD.bytesUnsent(failure)).isBetween(1L, 16L << 10);
                    assertThat(Bytes.drain(link.peer(), 0)).isZero();
                } else {
                    assertThatThrownBy(() -> link.peer().read(ByteBuffer.allocate(1)))
                            .hasMessageContaining("reset");
                }
            }
        }
    }

    @EveryBackend
    void aFailedSendIsThrownByTheNextCallAndByCloseOnlyIfNoneCame(Config config) throws IOException {
        List<String> calls = List.of("write", "flush", "shutdownOutput", "close");
        try (RuntimeFixture fixture = start(config)) {
            Iterator<Stalled> sockets = stall(fixture, calls.size()).iterator();
            for (String call : calls) {
                Stalled stalled = sockets.next();
                int delivered = stalled.link().peer().socket().getInputStream().available();
                stalled.link().reset();
                ByteBuffer next = ByteBuffer.allocate(5000);
                FD fd = stalled.link().fd();
                Task.Action action = switch (call) {
                    case "write" -> () -> fd.write(next);
                    case "flush" -> fd::flush;
                    case "shutdownOutput" -> fd::shutdownOutput;
                    default -> fd::close;
                };
                IOException failure = (IOException) fixture.run(action).failure();
                assertThat(FD.bytesUnsent(failure)).as(call).isEqualTo(stalled.written() - delivered);
                assertThat(failure)
                        .isInstanceOf(SocketException.class)
                        .hasMessageContaining("after " + delivered + " bytes");
                assertThat(next.position()).isZero();
                if (fd.isOpen()) {
                    assertThat(fixture.call(() -> fd.read(new byte[1])).failure())
                            .hasMessageContaining("ECONNRESET");
                }
                fd.close();
            }
        }
    }

    @EveryBackend
    void aResetThatAWaitingWriteMeetsIsCountedAndThrownByLaterCalls(Config config) throws IOException {
        try (RuntimeFixture fixture = start(config)) {
            Link link = fixture.link();
            AtomicLong written = new AtomicLong();
            Task<Void> writer = writeUntilFull(fixture, link, written, () -> PIECE, SETTLED);
            int delivered = link.peer().socket().getInputStream().available();
            link.reset();
            assertThat(FD.bytesUnsent((IOException) writer.failure())).isEqualTo(written.get() - delivered);
            assertThat(fixture.call(() -> link.fd().write(new byte[1])).failure())
                    .hasMessageContaining("ECONNRESET");
            assertThat(fixture.run(link.fd()::flush).failure()).hasMessageContaining("ECONNRESET");
            link.fd().close();
        }
    }

    @EveryBackend
    void shrinkingTheSendBufferStrandsNoBacklog(Config config) throws IOException {
        try (RuntimeFixture fixture = start(config)) {
            Link link = fixture.link(Transport.UNIX);
            int first = 32 << 10;
            fixture.run(() -> {
                        link.fd().write(Bytes.at(0, first));
                        link.fd().write(Bytes.at(first, 100));
                        link.fd().setOption(SO_SNDBUF, 4096);
                        link.fd().setWriteDeadline(Instant.MIN);
                        link.fd().close();
                    })
                    .get();
            assertThat(Bytes.drain(link.peer(), 0)).isEqualTo(first + 100);
        }
    }

    @EveryBackend
    void idleSocketsGiveBackTheMemoryOfTheirLastBacklog(Config config) throws IOException {
        try (RuntimeFixture fixture = start(config)) {
            List<Link> links = fixture.links(1000);
            long before = heapAfterCollection();
            fixture.run(() -> {
                        for (Link link : links) {
                            for (int i = 0; i < 4; i++) {
                                link.fd().write(Bytes.at(i << 12, 1 << 12));
                            }
                        }
                    })
                    .get();
            for (Link link : links) {
                Bytes.expect(link.peer(), 0, 16 << 10);
            }
            assertThat((heapAfterCollection() - before) / links.size())
                    .as("bytes a socket")
                    .isLessThan(1 << 10);
        }
    }

    @EveryBackend
    void bytesLeaveWhileTheirWriterIsStuck(Config config) throws IOException {
        try (RuntimeFixture fixture = start(config)) {
            Link link = fixture.link();
            try (UninterruptibleCall _ = new UninterruptibleCall(fixture, () -> Bytes.send(link.fd(), 0, 100))) {
                Task.outside(() -> Bytes.expect(link.peer(), 0, 100)).get();
            }
        }
    }

    @EveryBackend
    void theAdaptersWriteBehindAndTheirCloseEndsTheStreamAfterTheBytes(Config config) throws IOException {
        try (RuntimeFixture fixture = new RuntimeFixture(
                        config.builder().processors(1).handoff(false).writeBehind(true));
                ServerSocketChannel listener = ServerSocketChannel.open().bind(RuntimeFixture.ANY_PORT);
                Socket socket = fixture.io.socketFactory().createSocket()) {
            socket.connect(listener.getLocalAddress());
            long before = sends(fixture);
            fixture.run(() -> {
                        for (int i = 0; i < 20; i++) {
                            socket.getOutputStream().write(Bytes.at(i, 1));
                        }
                        socket.close();
                    })
                    .get();
            assertThat(Bytes.drain(fixture.keep(listener.accept()), 0)).isEqualTo(20);
            assertThat(sends(fixture) - before).isOne();
        }
    }

    private record Stalled(Link link, long written) {}

    /**
     * Connections with a backlog that the kernel refuses. Each send buffer shrinks after the runtime has looked at it, as
     * it does when the kernel is short of memory.
     */
    private static List<Stalled> stall(RuntimeFixture fixture, int count) {
        List<Task<Stalled>> sockets = fixture.links(count).stream()
                .map(link -> new Task<>(Thread.ofPlatform().factory(), () -> {
                    link.peer().setOption(SO_RCVBUF, 128 * 1024);
                    long first =
                            fixture.call(() -> link.fd().write(Bytes.at(0, 1))).get();
                    Libc.setSocketOption(link.fd(), SOL_SOCKET, SEND_BUFFER, 64 * 1024);
                    long full = fillKernel(link, first);
                    link.fd().setWriteDeadline(null);
                    long written = fill(fixture, link, full, () -> PIECE, Duration.ofMillis(10));
                    assertHasBacklog(fixture, link);
                    return new Stalled(link, written);
                }))
                .toList();
        return sockets.stream().map(Task::get).toList();
    }

    /** Keeps trying, since the kernel reports room only once there is much of it, and a close would find any. */
    private static long fillKernel(Link link, long before) {
        AtomicLong written = new AtomicLong(before);
        Wait.untilSteady("the kernel takes no more", SETTLED, () -> {
            IOException full = catchIOException(() -> {
                link.fd().setWriteDeadline(Wait.inMillis(50));
                link.fd().write(Bytes.at(written.get(), Link.TOO_MUCH));
            });
            return written.addAndGet(FD.bytesWritten(full));
        });
        return written.get();
    }

    /** Writes until nothing has been taken for {@code quiet}, and returns how many bytes were written in all. */
    private static long fill(RuntimeFixture fixture, Link link, long before, IntSupplier sizes, Duration quiet) {
        AtomicLong written = new AtomicLong(before);
        Task<Void> writer = writeUntilFull(fixture, link, written, sizes, quiet);
        writer.thread.interrupt();
        assertThat(writer.failure()).isInstanceOf(InterruptedIOException.class);
        return written.get() + FD.bytesWritten((IOException) writer.failure());
    }

    /** Returns the writer, which is blocked. */
    private static Task<Void> writeUntilFull(
            RuntimeFixture fixture, Link link, AtomicLong written, IntSupplier sizes, Duration quiet) {
        Task<Void> writer = fixture.run(() -> {
            while (true) {
                written.addAndGet(link.fd().write(Bytes.at(written.get(), sizes.getAsInt())));
            }
        });
        writer.blocked();
        Wait.untilSteady("the socket is full", quiet, written::get);
        return writer;
    }

    private static void assertHasBacklog(RuntimeFixture fixture, Link link) {
        Task<Void> flush = fixture.run(link.fd()::flush).blocked();
        flush.thread.interrupt();
        assertThat(flush.failure()).isInstanceOf(InterruptedIOException.class);
    }

    private static long heapAfterCollection() {
        MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
        memory.gc();
        return memory.getHeapMemoryUsage().getUsed();
    }

    private static RuntimeFixture start(Config config) throws IOException {
        return new RuntimeFixture(config.builder().processors(1).writeBehind(true));
    }

    private static long sends(RuntimeFixture fixture) {
        return fixture.count(Counter.DIRECT_CALLS) + fixture.count(UringCounter.RING_SENDS);
    }
}
