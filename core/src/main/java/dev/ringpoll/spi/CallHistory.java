package dev.ringpoll.spi;

/** Guesses from the last blocking call on a file whether the next will be slow. With no history, it will. */
public final class CallHistory {
    /** About what a handoff costs: a call that takes longer is worth one. */
    private static final long SLOW_NANOS = 20_000;

    /** Only a hint, so races between callers do no harm. */
    private boolean fast;

    public CallHistory() {}

    public boolean expectsSlow() {
        return !fast;
    }

    public void record(long elapsedNanos) {
        fast = elapsedNanos < SLOW_NANOS;
    }
}
