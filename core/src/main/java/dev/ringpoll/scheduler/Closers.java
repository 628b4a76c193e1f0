package dev.ringpoll.scheduler;

/**
 * Decides when a processor runs only threads that close sockets. On a ring each close waits for a poll. Beside slow
 * turns, a thread that closes many sockets would wait for a whole turn at each, so closers get some time to themselves.
 * Only the processor's holder uses it, apart from {@link #announce}.
 */
final class Closers {
    /** As long as a thread that closes sockets on epoll, and so never waits, can keep the processor. */
    private static final long LONGEST_NANOS = 10_000_000;
    /**
     * After this many closes by one thread the processor waits for the next, which may come by way of another
     * processor. So a wait in vain is rare beside the work that came before it.
     */
    private static final int MASS_CLOSE = 32;

    /** This and the next two fields are only hints, so closers may race. */
    private volatile boolean announced;

    private long latestThreadId;
    private int streak;

    private boolean favoured;
    private long firstNanos;
    private long latestNanos;

    /** Called by a closer that begins to wait. */
    void announce() {
        long id = Thread.currentThread().threadId();
        streak = id == latestThreadId ? Math.min(streak + 1, MASS_CLOSE) : 0;
        latestThreadId = id;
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
        if (active) {
            latestNanos = nowNanos;
            firstNanos = favoured ? firstNanos : nowNanos;
        } else if (nowNanos - latestNanos > Math.min(2 * slowPassNanos, LONGEST_NANOS / 2)) {
            streak = 0;
        }
        favoured = slowPassNanos > 0 && (active || streak == MASS_CLOSE) && nowNanos - firstNanos < LONGEST_NANOS;
        return favoured;
    }
}
