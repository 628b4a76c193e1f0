package dev.ringpoll.spi;

/** Guesses from recent blocking calls on a file how long the next will take. With no history, it will take long. */
public final class CallHistory {
    /** A call that takes longer has slept in the kernel, and for longer than a handoff takes. */
    private static final long SLOW_NANOS = 10_000;

    /** Only a hint, so races between callers do no harm. */
    private int expectedNanos = Integer.MAX_VALUE;

    private int untimedCalls;

    public CallHistory() {}

    public boolean expectsSlow() {
        return expectedNanos >= SLOW_NANOS;
    }

    public long expectedNanos() {
        return expectedNanos;
    }

    /** Whether to time the next call. The clock costs a third of a cached read, so few are timed while they are fast. */
    public boolean wantsTiming() {
        return expectsSlow() || ++untimedCalls % 8 == 0;
    }

    public void record(long elapsedNanos) {
        expectedNanos = (int) Math.min(elapsedNanos, Integer.MAX_VALUE);
    }
}
