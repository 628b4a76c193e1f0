package dev.ringpoll.scheduler;

/**
 * Decides when a processor runs only threads that close sockets. On a ring each close waits for a poll. Beside slow
 * turns, a thread that closes many sockets would wait for a whole turn at each, so closers get some time to themselves.
 * Only the processor's holder uses it, apart from {@link #announce}.
 */
final class Closers {
    /** As long as a thread that closes sockets on epoll, and so never waits, can keep the processor. */
    private static final long LONGEST_NANOS = 10_000_000;

    private final Streak streak;

    /** Only a hint, so closers may race. */
    private volatile boolean announced;

    private boolean favoured;
    private long firstNanos;

    /**
     * The closes that one thread has made in a row, on any processor. While there are many, a processor waits for the next, which
     * may come by way of another. Its fields are only hints, so closers may race.
     */
    static final class Streak {
        /** Enough that a wait in vain is rare beside the work that came before it. */
        private static final int MASS_CLOSE = 32;

        private volatile long threadId;
        private volatile int length;
        private volatile long latestNanos;

        private void extend() {
            long id = Thread.currentThread().threadId();
            long nowNanos = System.nanoTime();
            boolean inARow = id == threadId && nowNanos - latestNanos < 2 * LONGEST_NANOS;
            length = inARow ? Math.min(length + 1, MASS_CLOSE) : 0;
            threadId = id;
            latestNanos = nowNanos;
        }

        private boolean goesOn(long nowNanos) {
            if (nowNanos - latestNanos > LONGEST_NANOS / 2) {
                length = 0;
            }
            return length == MASS_CLOSE;
        }
    }

    Closers(Streak streak) {
        this.streak = streak;
    }

    /** Called by a closer that begins to wait. */
    void announce() {
        streak.extend();
        announced = true;
    }

    /** Called when a closer's wait has ended. */
    void woke() {
        announced = true;
    }

    /** Whether a closer has begun to wait during the present pass. */
    boolean isWaiting() {
        return announced;
    }

    /**
     * Called before each pass. Returns whether other threads are to be left out of it.
     *
     * @param slowPassNanos how long the last ordinary pass took, or 0 if its turns were quick
     */
    boolean takePass(long slowPassNanos) {
        boolean active = announced;
        if (!active && !favoured) {
            return false;
        }
        announced = false;
        long nowNanos = System.nanoTime();
        firstNanos = favoured ? firstNanos : nowNanos;
        favoured = slowPassNanos > 0 && (active || streak.goesOn(nowNanos)) && nowNanos - firstNanos < LONGEST_NANOS;
        return favoured;
    }
}
