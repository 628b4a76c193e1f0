package dev.ringpoll.scheduler;

/** Counts and times the turns of a processor's present pass, to say when it should end. Only the processor's holder uses it. */
final class Pass {
    /** The least time that a pass gets. It then ends even if threads remain, so that slow ones do not hold back I/O. */
    private static final long SHORTEST_NANOS = 250_000;

    /**
     * Each turn of a thread that was runnable from the start adds this much, up to LONGEST_NANOS. Cutting quick turns short would
     * only let polls fill the queue with threads, whose sockets leave the CPU's caches meanwhile.
     */
    private static final long QUICK_TURN_NANOS = 6_000;

    private static final long LONGEST_NANOS = 1_000_000;

    /** Threads that only wake each other would otherwise pay for a poll at every turn. */
    private static final int MIN_TURNS = 128;

    /**
     * Beside turns that take longer on average, what a batch saves is not worth the wait for it. Tests on an emulated CPU raise it,
     * since no turn is that quick there.
     */
    private static final long SLOW_TURN_NANOS = Long.getLong("ringpoll.slowTurnNanos", 50_000);

    private int runnable;
    private int turns;
    private boolean timed;
    private long startNanos;
    private long slowNanos;

    /** @param timeNow false to leave the clock unread until a second turn is due */
    void begin(int runnableNow, boolean timeNow) {
        runnable = runnableNow;
        turns = 0;
        timed = timeNow;
        startNanos = timeNow ? System.nanoTime() : 0;
    }

    void countTurn() {
        turns++;
    }

    int turns() {
        return turns;
    }

    boolean hasTurnsLeft() {
        return turns < Math.max(runnable, MIN_TURNS);
    }

    /** Reading the clock after every turn costs 1% of the time of an application request. */
    boolean isTimeToCheck(boolean turnsMayBeLong) {
        return hasTurnsLeft() && (turns < 3 || turns % 8 == 0 || turnsMayBeLong);
    }

    /** @param typical whether the turns so far tell how quick the program's are */
    boolean hasUsedItsTime(boolean typical) {
        if (!timed) {
            timed = true;
            startNanos = System.nanoTime();
        }
        long nanos = elapsedNanos();
        if (typical) {
            slowNanos = nanos < turns * SLOW_TURN_NANOS ? 0 : nanos;
        }
        return nanos > Math.min(SHORTEST_NANOS + Math.min(turns, runnable) * QUICK_TURN_NANOS, LONGEST_NANOS);
    }

    long elapsedNanos() {
        return System.nanoTime() - startNanos;
    }

    /** How long the last pass took, if it was timed and its turns were slow. Otherwise 0. */
    long slowNanos() {
        return slowNanos;
    }
}
