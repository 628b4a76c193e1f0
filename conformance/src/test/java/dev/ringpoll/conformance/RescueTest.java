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
        try (Rig rig = config.start(1)) {
            List<Link> links = new ArrayList<>(rig.links(40));
            links.add(rig.link(Transport.UNIX));
            links.forEach(link -> rig.echo(link.fd()).blocked());
            Link full = rig.link().narrow();
            Task<Integer> write = rig.blockedWrite(full.fd());
            FD listener = rig.listen();
            Task<FD> accept = rig.call(listener::accept).blocked();
            IoRuntime.Pipe pipe = rig.io.pipe();
            Task<Integer> piped = rig.blockedRead(pipe.source());
            FD datagrams = rig.io.bindDatagram(Rig.ANY_PORT);
            var datagram =
                    rig.call(() -> datagrams.receive(ByteBuffer.allocate(1))).blocked();
            FD silent = rig.link().fd();
            Task<Integer> interrupted = rig.blockedRead(silent);
            FD file = rig.io.open(FileKind.CACHED.make(rig), READ, WRITE);
            try (UninterruptibleCall _ = new UninterruptibleCall(rig)) {
                links.forEach(link -> Task.outside(() -> link.ping(0)).get());
                Task.outside(() -> Bytes.expect(full.peer(), 0, Link.TOO_MUCH)).get();
                assertThat(write.get()).isEqualTo(Link.TOO_MUCH);
                SocketChannel client = rig.dial(listener);
                rig.run(new Link(accept.get(), client)::exchange).get();
                pipe.sink().write(new byte[1]);
                assertThat(piped.get()).isOne();
                datagrams.send(ByteBuffer.allocate(1), (InetSocketAddress) datagrams.localAddress());
                assertThat(datagram.get()).isEqualTo(datagrams.localAddress());
                interrupted.thread.interrupt();
                assertThat(interrupted.failure()).isInstanceOf(InterruptedIOException.class);
                rig.run(file::sync).get();
            }
            assertThat(rig.count(UringCounter.RESCUES)).isPositive();
            links.forEach(link -> Task.outside(() -> link.ping(32)).get());
        }
    }

    /** Shows that the stall of these tests is of the kind that needs a rescue. */
    @Test
    void aCooperativeRingsReadWaitsForTheUninterruptibleThread() throws Exception {
        for (boolean sameCarrier = false; !sameCarrier; ) {
            try (Rig rig = Config.COOPERATIVE.start(1)) {
                Link link = rig.link();
                Task<Integer> read = rig.blockedRead(link.fd());
                Wait.untilSteady("the read is submitted", Duration.ofMillis(20), () -> rig.count(Counter.POLLS));
                AtomicLong earlierHandoffs = new AtomicLong();
                try (var _ = new UninterruptibleCall(rig, () -> earlierHandoffs.set(rig.count(Counter.HANDOFFS)))) {
                    Bytes.send(link.peer(), 0, 1);
                    rig.run(() -> Thread.sleep(100)).get();
                    sameCarrier = earlierHandoffs.get() == 0;
                    assertThat(sameCarrier && read.isDone()).isFalse();
                }
                assertThat(read.get()).isOne();
            }
        }
    }

    @EveryDeferredRing
    void closingASocketOfTheAbandonedRingEndsItsConnectionAsUsual(Config config) throws IOException {
        try (Rig rig = config.start(1)) {
            List<Link> clean = List.of(rig.link(), rig.link(Transport.UNIX));
            List<Task<Integer>> reads =
                    rig.blockedReads(clean.stream().map(Link::fd).toList());
            Link unread = rig.link();
            Link aborted = rig.link();
            aborted.fd().setOption(SO_LINGER, 0);
            rig.blockedRead(aborted.fd());
            Task<Integer> firstByte = rig.blockedRead(unread.fd());
            FD listener = rig.listen();
            SocketAddress address = listener.localAddress();
            rig.call(listener::accept).blocked();
            try (UninterruptibleCall _ = new UninterruptibleCall(rig)) {
                Bytes.send(unread.peer(), 0, 100);
                firstByte.get();
                for (Link link : clean) {
                    rig.run(link.fd()::close).get();
                    Task.outside(() -> assertThat(Bytes.drain(link.peer(), 0)).isZero())
                            .get();
                }
                reads.forEach(read -> assertThat(read.failure()).isInstanceOf(ClosedChannelException.class));
                for (Link link : List.of(unread, aborted)) {
                    rig.run(link.fd()::close).get();
                    assertThat(Task.outside(() -> Bytes.drain(link.peer(), 0)).failure())
                            .hasMessageContaining("reset");
                }
                rig.run(listener::close).get();
                rig.io.listen(address).close();
            }
        }
    }

    @EveryDeferredRing
    void theRuntimeClosesWhileAThreadIsUninterruptible(Config config) throws IOException {
        try (Rig rig = config.start(1)) {
            Link link = rig.link();
            Task<Integer> read = rig.blockedRead(link.fd());
            rig.blockedRead(rig.keep(rig.io.pipe().source()));
            try (UninterruptibleCall _ = new UninterruptibleCall(rig)) {
                Task.outside(rig.io::close).get();
                assertThat(read.failure()).isInstanceOf(ClosedChannelException.class);
                Link.expectEnd(link.peer());
            }
        }
    }

    @EveryDeferredRing
    void aDatagramSocketsPortIsFreeWhenItsCloseReturnsRightAfterARescue(Config config) throws IOException {
        try (Rig rig = config.start(1)) {
            FD socket = rig.io.bindDatagram(Rig.ANY_PORT);
            InetSocketAddress address = (InetSocketAddress) socket.localAddress();
            rig.call(() -> socket.receive(ByteBuffer.allocate(1))).blocked();
            try (Stall _ = Stall.pinned(rig)) {
                rig.run(() -> {
                            socket.close();
                            rig.io.bindDatagram(address).close();
                        })
                        .get();
            }
            assertThat(rig.count(UringCounter.RESCUES)).isPositive();
        }
    }

    @EveryDeferredRing
    void sendsThatWereQueuedWhenTheThreadGotStuckLeaveExactlyOnce(Config config) throws IOException {
        // Some of the sends fill the queue and are submitted, and the rest are not.
        try (Rig rig = config.start(1, ring -> ring.writes(WritePath.RING).sqEntries(8))) {
            List<Link> links = rig.links(20);
            List<Task<Void>> writes = new CopyOnWriteArrayList<>();
            try (UninterruptibleCall _ = new UninterruptibleCall(rig, () -> {
                links.forEach(link -> writes.add(rig.run(() -> Bytes.send(link.fd(), 0, 100))));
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
        try (Rig rig = config.start(
                1, ring -> ring.sqEntries(4).cqEntries(4).poolBuffers(64).bufferBytes(256))) {
            AtomicBoolean done = new AtomicBoolean();
            List<Task<Void>> streams = rig.links(16).stream()
                    .map(link -> {
                        rig.echo(link.fd());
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
                    Stall.untilHandoff(rig).get();
                    Thread.sleep(25);
                    return (rig.count(UringCounter.RESCUES) >= 6 && rig.count(UringCounter.OVERFLOWS) > 0)
                            || streams.stream().anyMatch(Task::isDone);
                });
            } finally {
                done.set(true);
            }
            Task.joinAll(streams);
            assertThat(rig.count(UringCounter.OVERFLOWS)).isPositive();
        }
    }

    @Test
    void recurringStallsGetAnIssuerInPlaceOfARescueEachUntilTheyEnd() throws IOException {
        Set<Path> others = Proc.threads("ringpoll-issuer");
        try (Rig rig = Config.ADAPTIVE.start(1)) {
            rig.blockedReads(rig.ends(4000));
            Link link = rig.link();
            rig.echo(link.fd());
            long before = rig.count(UringCounter.RESCUES);
            for (int i = 0; i < 20; i++) {
                try (Stall _ = Stall.pinned(rig)) {
                    Task.outside(() -> link.ping(0)).get();
                }
            }
            assertThat(rig.count(UringCounter.RESCUES) - before).isLessThan(10);
            assertThat(rig.count(UringCounter.DELEGATED_POLLS)).isPositive();
            Wait.until("the issuer ends", () -> others.containsAll(Proc.threads("ringpoll-issuer")));
            long delegated = rig.count(UringCounter.DELEGATED_POLLS);
            Task.outside(() -> link.ping(0)).get();
            assertThat(rig.count(UringCounter.DELEGATED_POLLS)).isEqualTo(delegated);
        }
    }

    @Test
    void whenTheKernelRefusesANewRingTheReserveServesEveryLaterStall() throws Exception {
        Config.requireUring();
        Child.of(WithoutNewRings.class).succeeds();
    }

    static final class WithoutNewRings {
        public static void main(String[] args) throws IOException {
            try (Rig rig = Config.ADAPTIVE.start(1)) {
                List<Link> links = rig.links(300);
                links.forEach(link -> rig.echo(link.fd()).blocked());
                Libc.refuseRingSetup(Libc.EPERM);
                for (int i = 0; i < 3; i++) {
                    try (Stall _ = Stall.pinned(rig)) {
                        Task.joinAll(List.of(Task.outside(() -> {
                            for (Link link : links) {
                                link.ping(0);
                            }
                        })));
                    }
                }
                assertThat(rig.count(UringCounter.DELEGATED_POLLS)).isPositive();
            }
        }
    }
}
