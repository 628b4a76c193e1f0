package dev.ringpoll.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringpoll.Counter;
import dev.ringpoll.FD;
import dev.ringpoll.pool.Lease;
import java.io.IOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** The heap is full for a while, under traffic whose threads try again after each error. */
class FullHeapTest {
    private static final long FULL_NANOS = 1_000_000_000;

    private static volatile Object[] filler;
    private static volatile boolean stopped;

    @EveryBackend
    void serviceResumesAndNoByteIsLost(Config config) throws Exception {
        config.assumeAvailable();
        ChildJvm.of(FullHeapTest.class, config.name()).option("-Xmx48m").succeeds();
    }

    @Test
    void aLeaseThatCannotBeAllocatedYetLosesNoByte() throws Exception {
        ChildJvm.of(LeaseOnFullHeap.class).option("-Xmx16m").succeeds();
    }

    /** The code is compiled and the bytes are waiting, so the lease is all that the read allocates. */
    static final class LeaseOnFullHeap {
        private static volatile boolean full;

        public static void main(String[] arguments) throws IOException {
            try (RuntimeFixture fixture = Config.EPOLL.start(1)) {
                List<FD> ends = fixture.ends(2);
                FD reader = ends.getLast();
                byte[] message = {42};
                for (int i = 0; i < 100_000; i++) {
                    ends.getFirst().write(message);
                    readLeaseRetrying(reader).close();
                }
                ends.getFirst().write(message);
                ends.getFirst().shutdownOutput();
                Thread.ofPlatform().daemon().start(LeaseOnFullHeap::emptyHeapOnceFull);
                LockSupport.parkNanos(1);
                for (int size = 1 << 16; size > 0; size /= 4) {
                    fillWith(size);
                }
                full = true;

                Lease lease = readLeaseRetrying(reader);

                filler = null;
                assertThat(lease).isNotNull();
                assertThat(lease.getByte(0)).isEqualTo(message[0]);
            }
        }

        private static Lease readLeaseRetrying(FD fd) throws IOException {
            while (true) {
                try {
                    return fd.readLease();
                } catch (OutOfMemoryError _) {
                    // The call had no effect.
                }
            }
        }

        private static void emptyHeapOnceFull() {
            while (!full) {
                LockSupport.parkNanos(FULL_NANOS / 100);
            }
            LockSupport.parkNanos(FULL_NANOS / 4);
            filler = null;
        }
    }

    public static void main(String[] arguments) throws IOException {
        try (RuntimeFixture fixture = Config.valueOf(arguments[0]).start(2)) {
            List<FD> ends = fixture.ends(8);
            List<Task<Void>> players = ends.stream()
                    .map(end -> fixture.run(() -> play(end, ends.indexOf(end) % 2)))
                    .toList();
            Wait.until("the traffic flows", () -> fixture.count(Counter.THREADS_RUN) > 1000);
            fillHeap();
            long before = fixture.count(Counter.THREADS_RUN);
            Wait.until("the traffic flows again", () -> fixture.count(Counter.THREADS_RUN) > before + 1000);
            stopped = true;
            assertThat(players.stream().map(Task::failure)).containsOnlyNulls();
            try (Stall _ = Stall.pinned(fixture);
                    Stall _ = Stall.pinned(fixture)) {
                FD silent = fixture.link().fd();
                silent.setDeadline(Wait.inMillis(50));
                assertThat(fixture.call(() -> silent.read(new byte[1])).failure())
                        .isInstanceOf(SocketTimeoutException.class);
            }
        }
    }

    /** The two ends count by turns. */
    private static void play(FD fd, int first) throws IOException {
        byte[] one = new byte[1];
        try (fd) {
            for (int count = 0; !stopped || count % 2 != first; ) {
                try {
                    if (count % 2 == first) {
                        one[0] = (byte) count;
                        fd.write(one);
                    } else if (fd.read(one) < 0) {
                        return;
                    } else if (one[0] != (byte) count) {
                        throw new AssertionError("a byte was lost or repeated");
                    }
                    count++;
                } catch (OutOfMemoryError _) {
                    // The call had no effect.
                } catch (SocketException reset) {
                    if (!stopped) {
                        throw reset;
                    }
                    return;
                }
            }
        }
    }

    private static void fillHeap() {
        LockSupport.parkNanos(1);
        long endNanos = System.nanoTime() + FULL_NANOS;
        do {
            for (int size = 1 << 16; size > 0; size /= 4) {
                fillWith(size);
            }
        } while (System.nanoTime() - endNanos < 0);
        filler = null;
    }

    private static void fillWith(int size) {
        try {
            while (true) {
                Object[] next = new Object[size];
                next[0] = filler;
                filler = next;
            }
        } catch (OutOfMemoryError _) {
            // Smaller arrays fill what is left.
        }
    }
}
