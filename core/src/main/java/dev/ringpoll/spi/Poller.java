package dev.ringpoll.spi;

/** A processor's source of I/O events. Only the processor's holder calls it, except where a method says otherwise. */
public interface Poller {
    /** The timeout of a poll that waits until there is an event or a wake-up. */
    long FOREVER = -1;

    /** The time between two trims. */
    long TRIM_NANOS = 1_000_000_000;

    /** Called when a carrier has taken over the processor: at the start, and after each handoff. */
    default void adopt() {}

    /**
     * Submits what is queued, waits at most this long for an event, and wakes the threads that events concern. The
     * timeout is 0 while threads are runnable. After an {@link OutOfMemoryError} it is called again, and must have lost
     * no event.
     */
    void poll(long timeoutNanos);

    /** Ends the current wait, or else the next one. Called from any thread, even after the driver is closed. */
    void wake();

    /** Whether the last poll took as many events as it could, and so probably left some. */
    default boolean hasMoreEvents() {
        return false;
    }

    /** Whether every processor gets the events of every descriptor. */
    default boolean isShared() {
        return false;
    }

    /**
     * Whether a carrier that has lost the processor must stay alive, because its exit would disturb the poller until
     * the next {@link #adopt}. Called by that carrier.
     */
    default boolean isBoundTo(Thread carrier) {
        return false;
    }

    /** Whether another carrier can take over. Called from any thread. */
    default boolean canHandOff() {
        return true;
    }

    /** Tries to get what {@link #canHandOff} lacks. The monitor calls it while the carrier is stuck. */
    default void prepareHandOff() {}

    /** About how long another carrier's {@link #adopt} would take. Called from any thread, and only a hint. */
    default long handoffNanos() {
        return 0;
    }

    /** Whether {@link #trim} has something to do. Called from any thread, and then only a hint. */
    default boolean needsTrim() {
        return false;
    }

    /** Gives back what has not been needed since the previous call. */
    default void trim() {}
}
