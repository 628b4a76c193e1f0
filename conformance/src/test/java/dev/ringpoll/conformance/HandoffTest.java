package dev.ringpoll.conformance;

import static java.nio.file.StandardOpenOption.READ;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ringpoll.Counter;
import dev.ringpoll.FD;
import dev.ringpoll.FileOption;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.net.SocketTimeoutException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** One processor, so that only a handoff can keep the other connections going. */
class HandoffTest {
    @EveryConfig
    void othersAreAnsweredWhileAThreadSpinsOrSleepsInANativeCall(Config config) throws IOException {
        for (Function<Rig, Stall> kind : List.<Function<Rig, Stall>>of(Stall::spinning, Stall::pinned)) {
            try (Rig rig = config.start(1)) {
                Link link = rig.link();
                rig.echo(link.fd()).blocked();
                try (Stall _ = kind.apply(rig)) {
                    Task.outside(() -> {
                                for (int i = 0; i < 10; i++) {
                                    link.ping(i);
                                }
                            })
                            .get();
                    FD silent = rig.link().fd();
                    silent.setDeadline(Wait.inMillis(5));
                    assertThat(rig.call(() -> silent.read(new byte[1])).failure())
                            .isInstanceOf(SocketTimeoutException.class);
                }
                assertThat(rig.count(Counter.HANDOFFS)).isPositive();
            }
        }
    }

    @EveryConfig
    void ioInsideAStaticInitialiserDoesNotDeadlock(Config config) throws IOException {
        try (Rig rig = config.start(1)) {
            Rig.Pair pair = rig.pair(Transport.IPV4);
            rig.echo(pair.far()).blocked();
            byte[] classFile;
            try (var in = HandoffTest.class.getResourceAsStream("TalkativeInitialiser.class")) {
                classFile = in.readAllBytes();
            }
            // A hidden class is initialised afresh each time it is defined.
            rig.run(() -> MethodHandles.lookup().defineHiddenClassWithClassData(classFile, pair.near(), true))
                    .get();
            assertThat(rig.count(Counter.HANDOFFS)).isPositive();
        }
    }

    /** The bytes are sent while the thread is stuck. A ring that is not deferred may deliver them only afterwards. */
    @EveryConfig
    void nothingIsLostWhileAThreadIsInAnUninterruptibleCall(Config config) throws IOException {
        try (Rig rig = config.start(1)) {
            List<Link> links = rig.links(8);
            links.forEach(link -> rig.echo(link.fd()).blocked());
            try (UninterruptibleCall _ = new UninterruptibleCall(rig)) {
                for (Link link : links) {
                    Bytes.send(link.peer(), 0, 100);
                }
                rig.run(Thread::yield).get();
            }
            links.forEach(link ->
                    Task.outside(() -> Bytes.expect(link.peer(), 0, 100)).get());
        }
    }

    @EveryConfig
    void blockedCallsOutliveTheirFirstThreadAndTheCarriersThatSubmittedThem(Config config) throws IOException {
        try (Rig rig = new Rig(config.builder().processors(1).spareKeepAlive(Duration.ofMillis(10)))) {
            List<Link> links = new ArrayList<>();
            List<Task<Integer>> reads = new ArrayList<>();
            FD listener = rig.listen();
            Task<FD> accept = rig.call(listener::accept).blocked();
            for (Caller firstUser : Caller.values()) {
                Link link = rig.link();
                Task<Integer> first =
                        new Task<>(firstUser.threads(rig.io), () -> link.fd().read(new byte[1])).blocked();
                Bytes.send(link.peer(), 0, 1);
                first.get();
                links.add(link);
                reads.add(rig.blockedRead(link.fd()));
                try (Stall _ = Stall.pinned(rig)) {
                    rig.run(Thread::yield).get();
                }
                Wait.until("the spare carrier ends", () -> rig.count(Counter.CARRIERS) == 1);
            }
            for (Link link : links) {
                Bytes.send(link.peer(), 0, 1);
            }
            assertThat(reads.stream().map(Task::get)).containsOnly(1);
            SocketChannel client = rig.dial(listener);
            new Link(accept.get(), client).exchange();
        }
    }

    @EveryConfig
    void atTheBoundOnSpareCarriersWorkWaitsAndThenResumes(Config config) throws IOException {
        try (Rig rig = new Rig(config.builder().processors(1).maxSpareCarriers(2))) {
            Link link = rig.link();
            rig.echo(link.fd()).blocked();
            List<Stall> stalls =
                    Stream.generate(() -> Stall.queued(rig)).limit(5).toList();
            try {
                Wait.until(
                        "three stalls run",
                        () -> stalls.stream().filter(Stall::hasStarted).count() >= 3);
                Wait.until("a handoff is refused", () -> rig.count(Counter.HANDOFFS_REFUSED) > 0);
                Bytes.send(link.peer(), 0, 100);
                assertThat(rig.count(Counter.CARRIERS)).isEqualTo(3);
                assertThat(stalls).filteredOn(Stall::hasStarted).hasSize(3);
            } finally {
                stalls.forEach(Stall::release);
            }
            stalls.forEach(Stall::close);
            Task.outside(() -> Bytes.expect(link.peer(), 0, 100)).get();
        }
    }

    @EveryConfig
    void closingTheRuntimeDoesNotWaitForAThreadThatHoldsItsCarrier(Config config) throws IOException {
        try (Rig rig = config.start(1)) {
            Link link = rig.link();
            Task<Integer> read = rig.blockedRead(link.fd());
            try (Stall _ = Stall.pinned(rig)) {
                Task.outside(rig.io::close).get();
                assertThat(read.failure()).isInstanceOf(ClosedChannelException.class);
                Link.expectEnd(link.peer());
            }
        }
    }

    @Test
    void anIdleProcessorPollsTheSharedEpollWhileTheOtherIsStuck() throws IOException {
        try (Rig rig = new Rig(Config.EPOLL.builder().processors(2).handoff(false))) {
            Link trigger = rig.link();
            Link other = rig.link();
            rig.echo(other.fd()).blocked();
            // Woken by a read, so that it runs on the processor that was waiting in epoll.
            AtomicBoolean stuck = new AtomicBoolean();
            Task<Void> hog = rig.run(() -> {
                        Bytes.expect(trigger.fd(), 0, 1);
                        stuck.set(true);
                        while (stuck.get()) {
                            Libc.sleepPinned(Duration.ofMillis(5));
                        }
                    })
                    .blocked();
            Wait.untilSteady("both processors sleep", Duration.ofMillis(50), () -> rig.count(Counter.PASSES));
            Bytes.send(trigger.peer(), 0, 1);
            Wait.until("the hog runs", stuck::get);
            try {
                Task.outside(() -> other.ping(0)).get();
            } finally {
                stuck.set(false);
            }
            hog.get();
        }
    }

    @EveryConfig
    void aProcessorThatIsNeverIdleStillPollsAndFiresTimers(Config config) throws IOException {
        try (Rig rig = new Rig(config.builder().processors(2).handoff(false))) {
            Link link = rig.link();
            rig.echo(link.fd()).blocked();
            List<Stall> busy = Stream.generate(() -> Stall.repeating(rig, Thread::yield))
                    .limit(6)
                    .toList();
            try {
                Task.outside(() -> link.ping(0)).get();
                FD silent = rig.link().fd();
                silent.setDeadline(Wait.inMillis(10));
                assertThat(rig.call(() -> silent.read(new byte[1])).failure())
                        .isInstanceOf(SocketTimeoutException.class);
            } finally {
                busy.forEach(Stall::release);
            }
            busy.forEach(Stall::close);
            assertThat(rig.count(Counter.HANDOFFS)).isZero();
        }
    }

    @ParameterizedTest(name = "{0}", allowZeroInvocations = true)
    @MethodSource("dev.ringpoll.conformance.Config#epolls")
    void sixtyFourBlockingFileCallsAreInTheKernelAtOnce(Config config) throws IOException {
        StalledMemory.requireAllowed();
        try (Rig rig = config.start(1)) {
            FD file = rig.io.open(FileKind.CACHED.make(rig), READ);
            List<Task<Integer>> reads;
            try (StalledMemory memory = new StalledMemory(rig, 64 << 10, Arena.global())) {
                // As plain native memory, so that it is the read that waits.
                MemorySegment buffer =
                        MemorySegment.ofAddress(memory.segment.address()).reinterpret(100);
                reads = Stream.generate(() -> rig.call(() -> file.readAt(buffer, 0)))
                        .limit(64)
                        .toList();
                reads.forEach(_ -> memory.awaitFault());
                assertThat(rig.count(Counter.BLOCKING_CALLS)).isEqualTo(64);
                rig.run(rig.link()::exchange).get();
                assertThat(rig.count(Counter.SYSCALL_HANDOFFS)).isPositive();
            }
            Task.joinAll(reads);
            assertThat(rig.count(Counter.BLOCKING_CALLS)).isZero();
        }
    }

    /** How many overlap depends on the disk, so this asks only for more than one processor could do by itself. */
    @ParameterizedTest(name = "{0}", allowZeroInvocations = true)
    @MethodSource("dev.ringpoll.conformance.Config#epolls")
    void directReadsOverlapOnOneProcessor(Config config) throws IOException {
        int bytes = 4 << 20;
        try (Rig rig = config.start(1)) {
            FD file =
                    rig.io.open(Files.write(rig.folder().resolve("data"), Bytes.at(0, bytes)), READ, FileOption.DIRECT);
            AtomicBoolean seen = new AtomicBoolean();
            List<Task<Void>> readers = Stream.generate(() -> rig.run(() -> {
                        try (Arena arena = Arena.ofConfined()) {
                            MemorySegment buffer = arena.allocate(bytes, 4096);
                            while (!seen.get()) {
                                assertThat(file.readAt(buffer, 0)).isEqualTo(bytes);
                            }
                        }
                    }))
                    .limit(64)
                    .toList();
            try {
                Wait.until("eight reads are in flight", () -> rig.count(Counter.BLOCKING_CALLS) >= 8);
            } finally {
                seen.set(true);
            }
            Task.joinAll(readers);
        }
    }
}
