package dev.ringpoll.thread;

import dev.ringpoll.linux.Syscalls;
import java.util.concurrent.locks.LockSupport;

/** Parking and sleeping that an interrupt does not end. */
public final class Parking {
    private static final long NAP_NANOS = 200_000;

    private Parking() {}

    /**
     * Parks even if the thread's interrupt status is set. It may return spuriously.
     *
     * @return whether it cleared that status, which the caller must set again when its wait is over
     */
    public static boolean parkUninterruptibly(Object blocker) {
        boolean interrupted = Thread.interrupted();
        try {
            LockSupport.park(blocker);
        } catch (StackOverflowError | OutOfMemoryError _) {
            napOnCarrier();
        }
        return interrupted;
    }

    /** Lets this much time pass. An interrupt is kept for afterwards. */
    public static void sleepUninterruptibly(Object blocker, long nanos) {
        long endNanos = System.nanoTime() + nanos;
        boolean interrupted = false;
        try {
            for (long left = nanos; left > 0; left = endNanos - System.nanoTime()) {
                interrupted |= Thread.interrupted();
                try {
                    LockSupport.parkNanos(blocker, left);
                } catch (StackOverflowError | OutOfMemoryError _) {
                    napOnCarrier();
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** For a thread that cannot unmount: the heap is full, or G1 refuses a stack of more than half a region. */
    private static void napOnCarrier() {
        int _ = Syscalls.poll(-1, 0, NAP_NANOS);
    }
}
