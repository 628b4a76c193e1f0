package dev.ringpoll.conformance;

import static java.net.StandardSocketOptions.SO_LINGER;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ringpoll.Counter;
import dev.ringpoll.FD;
import dev.ringpoll.IoRuntime;
import dev.ringpoll.uring.UringCounter;
import dev.ringpoll.uring.WritePath;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A deferred ring on one processor, whose carrier is stuck. What a test does inside its try block overlaps the stall. */
class RescueTest {
    @Target(ElementType.METHOD)
    @Retention(RetentionPolicy.RUNTIME)
    @ParameterizedTest(name = "{0}", allowZeroInvocations = true)
    @MethodSource("dev.ringpoll.conformance.Config#rescuing")
    @interface EveryDeferredRing {}

    @EveryDeferredRing
    void everyKindOfWaitEndsWhileAThreadIsUninterruptible(Config config) throws IOException {
        try (RuntimeFixture fixture = config.start(1)) {
            List<Link> links = new ArrayList<>(fixture.links(40));
            links.add(fixture.link(Transport.UNIX));
            links.forEach(link -> fixture.echo(link.fd()).blocked());
            Link full = fixture.link().narrow();
            Task<Integer> write = fixture.blockedWrite(full.fd());
            FD listener = fixture.listen();
            Task<FD> accept = fixture.call(listener::accept).blocked();
            IoRuntime.Pipe pipe = fixture.io.pipe();
            Task<Integer> piped = fixture.blockedRead(pipe.source());
            FD datagrams = fixture.io.bindDatagram(RuntimeFixture.ANY_PORT);
            var datagram = fixture.call(() -> datagrams.receive(ByteBuffer.allocate(1)))
                    .blocked();
            FD silent = fixture.link().fd();
            Task<Integer> interrupted = fixture.blockedRead(silent);
            FD file = fixture.io.open(FileKind.CACHED.make(fixture), READ, WRITE);
            try (UninterruptibleCall _ = new UninterruptibleCall(fixture)) {
                links.forEach(link -> Task.outside(() -> link.ping(0)).get());
                Task.outside(() -> Bytes.expect(full.peer(), 0, Link.TOO_MUCH)).get();
                assertThat(write.get()).isEqualTo(Link.TOO_MUCH);
                SocketChannel client = fixture.dial(listener);
                fixture.run(new Link(accept.get(), client)::exchange).get();
                pipe.sink().write(new byte[1]);
                assertThat(piped.get()).isOne();
                datagrams.send(ByteBuffer.allocate(1), (InetSocketAddress) datagrams.localAddress());
                assertThat(datagram.get()).isEqualTo(datagrams.localAddress());
                interrupted.thread.interrupt();
                assertThat(interrupted.failure()).isInstanceOf(InterruptedIOException.class);
                fixture.run(file::sync).get();
            }
            assertThat(fixture.count(UringCounter.RESCUES)).isPositive();
            links.forEach(link -> Task.outside(() -> link.ping(32)).get());
        }
    }

    /** Shows that the stall of these tests is of the kind that needs a rescue. */
    @Test
    void aCooperativeRingsReadWaitsForTheUninterruptibleThread() throws Exception {
        Wait.until("the carrier that submitted the read is the one that gets stuck", () -> {
            try (RuntimeFixture fixture = Config.COOPERATIVE.start(1)) {
                Link link = fixture.link();
                Task<Integer> read = fixture.blockedRead(link.fd());
                Wait.untilSteady("the read is submitted", Duration.ofMillis(20), () -> fixture.count(Counter.POLLS));
                AtomicLong earlierHandoffs = new AtomicLong();
                try (var _ =
                        new UninterruptibleCall(fixture, () -> earlierHandoffs.set(fixture.count(Counter.HANDOFFS)))) {
                    if (earlierHandoffs.get() > 0) {
                        return false;
                    }
                    Bytes.send(link.peer(), 0, 1);
                    // The sleep shows that the processor runs and polls again.
                    fixture.run(() -> Thread.sleep(100)).get();
                    assertThat(read.isDone()).as("the read has ended").isFalse();
                }
                assertThat(read.get()).isOne();
                return true;
            }
        });
    }

    @EveryPolicy
    void bytesThatArriveDuringAStallReachAReadThatUrgentDataKeptWaking(Config config) throws IOException {
        try (RuntimeFixture fixture = config.start(1)) {
            RuntimeFixture.Pair pair = fixture.pair(Transport.IPV4);
            Task<Long> reader = fixture.call(() -> Bytes.drain(pair.far(), 0)).blocked();
            UrgentData.send(pair.near(), UrgentData.ENOUGH_FOR_A_WORKER);
            UrgentData.awaitAcknowledgement(pair.near());
            long handoffs = fixture.count(Counter.HANDOFFS);
            // The bytes come in the stall's own turn, when nothing takes completions.
            fixture.run(() -> {
                        Libc.write(pair.near(), Bytes.at(0, 8));
                        while (fixture.count(Counter.HANDOFFS) == handoffs) {
                            Thread.onSpinWait();
                        }
                    })
                    .get();
            Bytes.send(pair.near(), 8, 1);
            pair.near().shutdownOutput();
            assertThat(reader.get()).isEqualTo(9);
        }
    }

    @EveryDeferredRing
    void aCarrierThatEndsAsItsRingIsRescuedTakesNoByteWithIt(Config config) throws IOException {
        try (RuntimeFixture fixture =
                        new RuntimeFixture(config.builder().processors(1).spareKeepAlive(Duration.ZERO));
                FileSyncs _ = new FileSyncs(fixture)) {
            List<Link> links = fixture.links(16);
            List<Task<Long>> readers = links.stream()
                    .map(link -> fixture.call(() -> Bytes.drain(link.fd(), 0)))
                    .toList();
            long sent = 0;
            for (int i = 0; i < 60; i++) {
                for (Task<Void> stall = Stall.endingAtHandoff(fixture); !stall.isDone(); sent++) {
                    for (Link link : links) {
                        Bytes.send(link.peer(), sent, 1);
                    }
                    LockSupport.parkNanos(2_000_000);
                }
                // With rescues too close together, the ring would get an issuer in their place.
                LockSupport.parkNanos(15_000_000);
            }
            for (int i = 0; i < links.size(); i++) {
                links.get(i).peer().shutdownOutput();
                assertThat(readers.get(i).get()).isEqualTo(sent);
            }
            assertThat(fixture.count(UringCounter.RESCUES)).isPositive();
        }
    }

    @EveryDeferredRing
    void aRingThatMayBeAbandonedGetsNoSingleReceive(Config config) throws IOException {
        try (RuntimeFixture fixture = config.start(1)) {
            for (Transport transport : Transport.values()) {
                Link link = fixture.link(transport);
                fixture.echo(link.fd()).blocked();
                link.ping(0);
            }
            long single = Stream.of(
                            UringCounter.CALLER_RECEIVES,
                            UringCounter.REGISTERED_RECEIVES,
                            UringCounter.PROVIDED_RECEIVES)
                    .mapToLong(fixture::count)
                    .sum();
            assertThat(single).isZero();
        }
    }

    @EveryDeferredRing
    void closingASocketOfTheAbandonedRingEndsItsConnectionAsUsual(Config config) throws IOException {
        try (RuntimeFixture fixture = config.start(1)) {
            List<Link> clean = List.of(fixture.link(), fixture.link(Transport.UNIX));
            List<Task<Integer>> reads =
                    fixture.blockedReads(clean.stream().map(Link::fd).toList());
            Link unread = fixture.link();
            Link aborted = fixture.link();
            aborted.fd().setOption(SO_LINGER, 0);
            fixture.blockedRead(aborted.fd());
            Task<Integer> firstByte = fixture.blockedRead(unread.fd());
            FD listener = fixture.listen();
            SocketAddress address = listener.localAddress();
            fixture.call(listener::accept).blocked();
            try (UninterruptibleCall _ = new UninterruptibleCall(fixture)) {
                Bytes.send(unread.peer(), 0, 100);
                firstByte.get();
                for (Link link : clean) {
                    fixture.run(link.fd()::close).get();
                    Task.outside(() -> assertThat(Bytes.drain(link.peer(), 0)).isZero())
                            .get();
                }
                reads.forEach(read -> assertThat(read.failure()).isInstanceOf(ClosedChannelException.class));
                for (Link link : List.of(unread, aborted)) {
                    fixture.run(link.fd()::close).get();
                    assertThat(Task.outside(() -> Bytes.drain(link.peer(), 0)).failure())
                            .hasMessageContaining("reset");
                }
                fixture.run(listener::close).get();
                fixture.io.listen(address).close();
            }
        }
    }

    @EveryDeferredRing
    void theRuntimeClosesWhileAThreadIsUninterruptible(Config config) throws IOException {
        try (RuntimeFixture fixture = config.start(1)) {
            Link link = fixture.link();
            Task<Integer> read = fixture.blockedRead(link.fd());
            fixture.blockedRead(fixture.keep(fixture.io.pipe().source()));
            try (UninterruptibleCall _ = new UninterruptibleCall(fixture)) {
                Task.outside(fixture.io::close).get();
                assertThat(read.failure()).isInstanceOf(ClosedChannelException.class);
                Link.expectEnd(link.peer());
            }
        }
    }

    @EveryDeferredRing
    void aDatagramSocketsPortIsFreeWhenItsCloseReturnsRightAfterARescue(Config config) throws IOException {
        try (RuntimeFixture fixture = config.start(1)) {
            FD socket = fixture.io.bindDatagram(RuntimeFixture.ANY_PORT);
            InetSocketAddress address = (InetSocketAddress) socket.localAddress();
            fixture.call(() -> socket.receive(ByteBuffer.allocate(1))).blocked();
            try (Stall _ = Stall.pinned(fixture)) {
                fixture.run(() -> {
                            socket.close();
                            fixture.io.bindDatagram(address).close();
                        })
                        .get();
            }
            assertThat(fixture.count(UringCounter.RESCUES)).isPositive();
        }
    }

    @EveryDeferredRing
    void sendsThatWereQueuedWhenTheThreadGotStuckLeaveExactlyOnce(Config config) throws IOException {
        // Some of the sends fill the queue and are submitted, and the rest are not.
        try (RuntimeFixture fixture =
                config.start(1, ring -> ring.writes(WritePath.RING).sqEntries(8))) {
            List<Link> links = fixture.links(20);
            List<Task<Void>> writes = new CopyOnWriteArrayList<>();
            try (UninterruptibleCall _ = new UninterruptibleCall(fixture, () -> {
                links.forEach(link -> writes.add(fixture.run(() -> Bytes.send(link.fd(), 0, 100))));
                Thread.yield();
            })) {
                Task.joinAll(writes);
            }
            for (Link link : links) {
                link.fd().shutdownOutput();
                assertThat(Bytes.drain(link.peer(), 0)).isEqualTo(100);
            }
        }
    }

    @EveryDeferredRing
    void streamsThroughAnOverflowingRingLoseNoByteToRescues(Config config) throws IOException {
        try (RuntimeFixture fixture = config.start(
                1, ring -> ring.sqEntries(4).cqEntries(4).poolBuffers(64).bufferBytes(256))) {
            AtomicBoolean done = new AtomicBoolean();
            List<Task<Void>> streams = fixture.links(16).stream()
                    .map(link -> {
                        fixture.echo(link.fd());
                        return Task.run(Thread.ofVirtual().factory(), () -> {
                            for (long position = 0; !done.get(); position += 1500) {
                                Bytes.send(link.peer(), position, 1500);
                                Bytes.expect(link.peer(), position, 1500);
                            }
                        });
                    })
                    .toList();
            try {
                // On a slow machine the rescues can be over before enough peers have sent to fill the queue.
                Wait.until("there were six rescues and an overflow", () -> {
                    Stall.untilHandoff(fixture).get();
                    Thread.sleep(25);
                    return (fixture.count(UringCounter.RESCUES) >= 6 && fixture.count(UringCounter.OVERFLOWS) > 0)
                            || streams.stream().anyMatch(Task::isDone);
                });
            } finally {
                done.set(true);
            }
            Task.joinAll(streams);
            assertThat(fixture.count(UringCounter.OVERFLOWS)).isPositive();
        }
    }

    @Test
    void recurringStallsGetAnIssuerInPlaceOfARescueEachUntilTheyEnd() throws IOException {
        Set<Path> others = Proc.threads("ringpoll-issuer");
        try (RuntimeFixture fixture = Config.ADAPTIVE.start(1)) {
            fixture.blockedReads(fixture.ends(4000));
            Link link = fixture.link();
            fixture.echo(link.fd());
            long before = fixture.count(UringCounter.RESCUES);
            for (int i = 0; i < 20; i++) {
                try (Stall _ = Stall.pinned(fixture)) {
                    Task.outside(() -> link.ping(0)).get();
                }
            }
            assertThat(fixture.count(UringCounter.RESCUES) - before).isLessThan(10);
            assertThat(fixture.count(UringCounter.DELEGATED_POLLS)).isPositive();
            Wait.until("the issuer ends", () -> others.containsAll(Proc.threads("ringpoll-issuer")));
            long delegated = fixture.count(UringCounter.DELEGATED_POLLS);
            Task.outside(() -> link.ping(0)).get();
            assertThat(fixture.count(UringCounter.DELEGATED_POLLS)).isEqualTo(delegated);
        }
    }

    @Test
    void whenTheKernelRefusesANewRingTheReserveServesEveryLaterStall() throws Exception {
        Config.requireUring();
        ChildJvm.of(WithoutNewRings.class).succeeds();
    }

    static final class WithoutNewRings {
        public static void main(String[] args) throws IOException {
            try (RuntimeFixture fixture = Config.ADAPTIVE.start(1)) {
                List<Link> links = fixture.links(300);
                links.forEach(link -> fixture.echo(link.fd()).blocked());
                Libc.refuse(Libc.IO_URING_SETUP, Libc.EPERM);
                for (int i = 0; i < 3; i++) {
                    try (Stall _ = Stall.pinned(fixture)) {
                        Task.joinAll(List.of(Task.outside(() -> {
                            for (Link link : links) {
                                link.ping(0);
                            }
                        })));
                    }
                }
                assertThat(fixture.count(UringCounter.DELEGATED_POLLS)).isPositive();
            }
        }
    }
}
