package dev.ringpoll.experiments.soak;

import dev.ringpoll.Counter;
import dev.ringpoll.FD;
import dev.ringpoll.IoRuntime;
import dev.ringpoll.Statistic;
import dev.ringpoll.epoll.EpollCounter;
import dev.ringpoll.experiments.host.Kernel;
import dev.ringpoll.uring.UringCounter;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;

/** Clients that each run one session after another on one runtime. One thread starts and stops them. */
final class Churn {
    private static final int RUNTIME_CLIENTS = 7;
    private static final long LONGEST_STALL_NANOS = 30_000_000;
    private static final Duration STUCK_AFTER = Duration.ofSeconds(60);

    private final IoRuntime io;
    private final Counts counts = new Counts();
    private final List<Thread> clients = new ArrayList<>();
    private final Queue<String> failures = new ConcurrentLinkedQueue<>();
    private volatile boolean stopping;

    /** Counts of events, which show that each kind of trouble really occurred. */
    static final class Counts {
        final LongAdder connections = new LongAdder();
        final LongAdder bytes = new LongAdder();
        final LongAdder resets = new LongAdder();
        final LongAdder timeouts = new LongAdder();
        final LongAdder interrupts = new LongAdder();
        final LongAdder leases = new LongAdder();
        final LongAdder urgentBytes = new LongAdder();
        final LongAdder syncs = new LongAdder();
    }

    @FunctionalInterface
    private interface Session {
        void run(FD listener) throws IOException, InterruptedException;
    }

    Churn(IoRuntime io) {
        this.io = io;
    }

    void start() {
        stopping = false;
        clients.clear();
        for (int i = 0; i < RUNTIME_CLIENTS; i++) {
            clients.add(io.threadFactory().newThread(() -> repeat(this::echo)));
        }
        Thread.Builder platform = Thread.ofPlatform().daemon().name("soak-client");
        clients.add(platform.unstarted(() -> repeat(this::echo)));
        clients.add(platform.unstarted(() -> repeat(listener -> UrgentSession.run(io, listener, counts))));
        clients.add(io.threadFactory().newThread(() -> repeat(_ -> FileSession.run(io, counts))));
        clients.add(io.threadFactory().newThread(() -> repeat(listener -> BurstSession.run(io, listener, counts))));
        clients.add(io.threadFactory().newThread(this::stallNowAndThen));
        clients.forEach(Thread::start);
    }

    void requestStop() {
        stopping = true;
    }

    /** Returns what went wrong. */
    List<String> awaitStop() throws InterruptedException {
        for (Thread client : clients) {
            if (!client.join(STUCK_AFTER)) {
                failures.add("a client is stuck on " + LockSupport.getBlocker(client));
                break;
            }
        }
        return List.copyOf(failures);
    }

    long connections() {
        return counts.connections.sum();
    }

    String summary() {
        return String.format(
                        Locale.ROOT,
                        "%d connections, %d bytes checked, %d resets, %d timeouts, %d interrupts, %d leases,"
                                + " %d urgent bytes, %d file syncs, %d handoffs",
                        connections(),
                        counts.bytes.sum(),
                        counts.resets.sum(),
                        counts.timeouts.sum(),
                        counts.interrupts.sum(),
                        counts.leases.sum(),
                        counts.urgentBytes.sum(),
                        counts.syncs.sum(),
                        io.stats().get(Counter.HANDOFFS))
                + countIfAny(EpollCounter.GROUPED_WRITES, "grouped writes")
                + countIfAny(UringCounter.BATCHED_READS, "batched reads");
    }

    private String countIfAny(Statistic counter, String what) {
        long count = io.stats().get(counter);
        return count == 0 ? "" : ", " + count + " " + what;
    }

    /**
     * Blocks a carrier at random moments, which forces the rescue of a deferred ring. Half of the stalls end at the
     * handoff, so that the old carrier comes free, and ends, during the rescue.
     */
    private void stallNowAndThen() {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        while (!stopping) {
            if (random.nextBoolean()) {
                Kernel.sleepInNativeCall(random.nextLong(LONGEST_STALL_NANOS));
            } else {
                computeUntilHandoff();
            }
            LockSupport.parkNanos(random.nextLong(200_000_000));
        }
    }

    private void computeUntilHandoff() {
        long before = io.stats().get(Counter.HANDOFFS);
        long endNanos = System.nanoTime() + LONGEST_STALL_NANOS;
        while (io.stats().get(Counter.HANDOFFS) == before && System.nanoTime() - endNanos < 0) {
            Thread.onSpinWait();
        }
    }

    private void echo(FD listener) throws IOException, InterruptedException {
        try (FD client = io.connect(listener.localAddress());
                FD server = listener.accept()) {
            new EchoSession(client, counts).run(server, io.threadFactory());
        }
        counts.connections.increment();
    }

    private void repeat(Session session) {
        try (FD listener = io.listen(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))) {
            do {
                session.run(listener);
            } while (!stopping);
        } catch (IOException | InterruptedException | RuntimeException e) {
            failures.add(e.toString());
        }
    }
}
