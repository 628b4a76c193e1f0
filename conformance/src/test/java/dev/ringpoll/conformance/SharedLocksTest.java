package dev.ringpoll.conformance;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jdi.BooleanValue;
import com.sun.jdi.Field;
import com.sun.jdi.ObjectReference;
import com.sun.jdi.ThreadReference;
import com.sun.jdi.Value;
import dev.ringpoll.Counter;
import dev.ringpoll.FD;
import dev.ringpoll.Statistic;
import dev.ringpoll.uring.UringCounter;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/**
 * A lock's holder, or the next in line for it, may be a virtual thread that is not mounted. If a thread that has to run
 * or wake that one waits for the same lock, neither ever goes on.
 */
class SharedLocksTest {
    @EveryBackend
    void noCarrierMonitorOrWakerTakesALockThatAVirtualThreadCanHold(Config config) throws Exception {
        config.assumeAvailable();
        Set<String> shared = new TreeSet<>();
        Set<String> harmless = new TreeSet<>();
        LockWatch.run(ChildJvm.of(Workload.class, config.name()), (thread, stack) -> {
            if (othersDependOn(thread, stack)) {
                (isHarmless(stack) ? harmless : shared).add(String.join("\n    from ", stack));
            }
        });
        assertThat(shared).isEmpty();
        assertThat(harmless).as("what shows that the monitor was watched").anyMatch(stack -> stack.contains("Monitor"));
    }

    /** A turn is left out, with the JDK's mounting and unmounting: if that blocks, the processor is handed off. */
    private static boolean othersDependOn(ThreadReference thread, List<String> stack) {
        boolean ours = thread.name().matches("ringpoll-(carrier.*|monitor|issuer|files.*)")
                && stack.getLast().startsWith("dev.ringpoll.");
        return (ours && !stack.contains("dev.ringpoll.scheduler.Carrier.carry"))
                || stack.contains("dev.ringpoll.scheduler.Scheduler.execute")
                || holdsAProcessor(thread);
    }

    /**
     * The monitor of a new thread or exception, which nothing else can reach yet; the locks of a virtual thread's state, which are
     * held only while pinned; and the JVM's linking of a call site when that first runs, which no Java code can avoid.
     */
    private static boolean isHarmless(List<String> stack) {
        return List.of("java.lang.Thread.start", "java.lang.Throwable.fillInStackTrace")
                        .contains(stack.getFirst())
                || stack.getFirst().startsWith("java.lang.VirtualThread.")
                || (stack.stream().noneMatch(frame -> frame.matches(".*(Cleaner|ClassLoader.loadClass).*"))
                        && stack.stream()
                                .takeWhile(frame -> !frame.startsWith("dev.ringpoll."))
                                .anyMatch(frame -> frame.startsWith("java.lang.invoke.")));
    }

    private static boolean holdsAProcessor(ThreadReference thread) {
        return thread.isVirtual()
                && field(thread, "carrierThread") instanceof ObjectReference carrier
                && field(carrier, "holding") instanceof BooleanValue holding
                && holding.value();
    }

    private static Value field(ObjectReference object, String name) {
        Field field = object.referenceType().fieldByName(name);
        return field == null ? null : object.getValue(field);
    }

    /** Makes the runtime's own threads do each of their jobs for the first time in a JVM. */
    static final class Workload {
        private Workload() {}

        public static void main(String[] arguments) throws IOException {
            Config config = Config.valueOf(arguments[0]);
            try (RuntimeFixture fixture = new RuntimeFixture(
                    config.builder().processors(2).writeBehind(true).spareKeepAlive(Duration.ZERO))) {
                List<Link> links = fixture.links(20);
                links.forEach(link -> fixture.echo(link.fd()));
                for (Link link : links) {
                    link.ping(0);
                }
                wakeFrom(Thread.ofPlatform().factory(), fixture);
                wakeFrom(Thread.ofVirtual().factory(), fixture);
                waitForTimers(fixture);
                FD file = fixture.io.open(FileKind.CACHED.make(fixture), READ, WRITE);
                fixture.run(() -> {
                            file.readLease().close();
                            file.sync();
                        })
                        .get();
                stall(fixture, links.getFirst(), Counter.HANDOFFS);
                if (config.isUring()) {
                    // The next rescue then fails to open a ring, and starts an issuer for the reserve.
                    Libc.refuse(Libc.IO_URING_SETUP, Libc.EPERM);
                    stall(fixture, links.getFirst(), UringCounter.DELEGATED_POLLS);
                }
                Wait.until("the spare carriers end", () -> fixture.count(Counter.CARRIERS) == 2);
            }
            if (config == Config.HYBRID) {
                useTheHybridRings();
            }
        }

        private static void useTheHybridRings() throws IOException {
            try (RuntimeFixture fixture = new RuntimeFixture(
                    Config.HYBRID.builder().processors(1).handoff(false).writeBehind(true))) {
                List<Link> links = fixture.links(20);
                for (Link link : links) {
                    Task<Void> echo = fixture.echo(link.fd());
                    link.ping(0);
                    echo.blocked();
                }
                Crowd.sendForOnePoll(fixture, links, 0, 1);
                for (Link link : links) {
                    Bytes.expect(link.peer(), 0, 1);
                }
                assertThat(fixture.count(UringCounter.BATCHED_READS)).isPositive();
                try (DirectReads reads = new DirectReads(fixture, 32)) {
                    Wait.until(
                            "the file ring has a thread",
                            () -> !Proc.threads("ringpoll-files").isEmpty());
                    reads.await(100);
                }
            }
        }

        /** The waker is a new thread, and finds the processors asleep. */
        private static void wakeFrom(ThreadFactory threads, RuntimeFixture fixture) {
            AtomicBoolean woken = new AtomicBoolean();
            Task<Void> parked = fixture.run(() -> {
                        while (!woken.get()) {
                            LockSupport.park(woken);
                        }
                    })
                    .blocked();
            Wait.untilSteady("the processors sleep", Duration.ofMillis(20), () -> fixture.count(Counter.PASSES));
            woken.set(true);
            Task.run(threads, () -> LockSupport.unpark(parked.thread)).get();
            parked.get();
        }

        private static void waitForTimers(RuntimeFixture fixture) throws IOException {
            FD silent = fixture.link().fd();
            Task<Integer> read = fixture.blockedRead(silent);
            silent.setReadDeadline(Wait.inMillis(50));
            assertThat(read.failure()).isInstanceOf(SocketTimeoutException.class);
            fixture.run(() -> Thread.sleep(1)).get();
        }

        private static void stall(RuntimeFixture fixture, Link link, Statistic until) {
            long before = fixture.count(until);
            try (Stall _ = Stall.pinned(fixture);
                    Stall _ = Stall.pinned(fixture)) {
                Wait.until(until + " rises", () -> {
                    link.ping(0);
                    return fixture.count(until) > before;
                });
            }
        }
    }
}
