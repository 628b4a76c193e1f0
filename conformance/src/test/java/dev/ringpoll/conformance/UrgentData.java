package dev.ringpoll.conformance;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ringpoll.FD;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.locks.LockSupport;

/** TCP's urgent bytes. Each wakes a read that waits, and gives it nothing. */
final class UrgentData {
    /** After 128 wake-ups that bring nothing, io_uring passes a single receive to a worker thread. */
    static final int ENOUGH_FOR_A_WORKER = 200;

    private static final int MSG_OOB = 1;
    private static final int SIOCOUTQ = 0x5411;
    private static final int SIOCOUTQNSD = 0x894B;

    private UrgentData() {}

    /** The peer must have read all that came before, or the kernel would turn urgent bytes into ordinary ones. */
    static void send(FD from, int count) {
        try (Arena arena = Arena.ofConfined()) {
            long oneByte = arena.allocate(1).address();
            for (int i = 0; i < count; i++) {
                assertThat(Libc.call("send", Libc.numberOf(from), oneByte, 1, MSG_OOB))
                        .isOne();
                // So would a second one that caught up with the first. The pause lets each wake the reader.
                do {
                    LockSupport.parkNanos(200_000);
                } while (queued(from, SIOCOUTQNSD) > 0);
            }
        }
    }

    /** Until then the congestion window may hold back the next bytes. */
    static void awaitAcknowledgement(FD from) {
        Wait.until("the urgent bytes are acknowledged", () -> queued(from, SIOCOUTQ) == 0);
    }

    private static int queued(FD fd, int request) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment bytes = arena.allocate(JAVA_INT);
            assertThat((int) Libc.call("ioctl", Libc.numberOf(fd), request, bytes.address()))
                    .isZero();
            return bytes.get(JAVA_INT, 0);
        }
    }
}
