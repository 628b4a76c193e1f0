package dev.ringpoll.policy;

/**
 * What one processor's recent passes say about its run queue. Its holder writes it. Others read it as a hint, and so
 * need no ordering.
 */
final class Backlog {
    /** A thread that would wait this long for its turn is worth waking another processor for. */
    private static final int LONGEST_WAIT_NANOS = 50_000;
    /** A turn that is shorter than this is over sooner than it could be moved. */
    private static final int MOVE_NANOS = 10_000;
    /**
     * A processor needs help once this many threads have waited in its queue since that was last empty. It is a count
     * and not a time, so that a collection or a preemption does not look like load.
     */
    private static final int BUSY_THREADS = 1024;
    /**
     * It is then saturated, and needs fewer sockets. But other processors can run slow turns for it cheaply, so with
     * those it takes this many.
     */
    private static final int SATURATED_THREADS = 8 * BUSY_THREADS;

    /** The mean turn of the last pass. Threads count as slow until they have shown otherwise. */
    private int lastTurnNanos = Integer.MAX_VALUE;
    /** The shorter of the last two passes' mean turns, since one slow pass may be a collection or a preemption. */
    private int turnNanos = Integer.MAX_VALUE;

    /** How long recent turns went on after they had woken a thread. */
    private int lagNanos;

    private int threadsSinceEmpty;

    /** How many of the coming turns are those of stolen threads, and where their sockets go. */
    int guests;

    int guestsHome;
    /** The processor that last woke this one for help. That one writes it. */
    int caller;

    void saw(int threads) {
        threadsSinceEmpty = Math.min(threadsSinceEmpty + threads, SATURATED_THREADS);
    }

    void endPass(int turns, long nanos) {
        int meanNanos = (int) Math.min(nanos / turns, Integer.MAX_VALUE);
        turnNanos = Math.min(lastTurnNanos, meanNanos);
        lastTurnNanos = meanNanos;
    }

    void emptied() {
        guests = 0;
        threadsSinceEmpty = 0;
    }

    void wentOn(long nanos) {
        lagNanos += (int) (Math.min(nanos, 16 * MOVE_NANOS) - lagNanos) / 8;
    }

    /** Whether a thread that the present turn wakes would begin sooner on another processor. */
    boolean keepsWokenWaiting() {
        return lagNanos > MOVE_NANOS;
    }

    boolean isBusy() {
        return threadsSinceEmpty >= BUSY_THREADS;
    }

    boolean isSaturated() {
        return turnNanos > MOVE_NANOS ? threadsSinceEmpty == SATURATED_THREADS : isBusy();
    }

    /** Whether the last of so many threads would wait long, behind turns that are worth moving. */
    boolean isSlowFor(int waiting) {
        return turnNanos > MOVE_NANOS && (long) waiting * turnNanos > LONGEST_WAIT_NANOS;
    }
}
