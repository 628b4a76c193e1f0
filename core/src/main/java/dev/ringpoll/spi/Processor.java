package dev.ringpoll.spi;

import dev.ringpoll.Statistic;

/**
 * One of a runtime's processors. Its poller, timers and counters belong to whoever holds it: its carrier's loop, a task
 * that was {@linkplain #post posted}, or a thread between {@link Processors#enter} and {@link #exit}. A holder must not
 * park, yield or take a lock.
 */
public abstract class Processor {
    protected Processor() {}

    public abstract int index();

    /** Releases the processor after {@link Processors#enter}. */
    public abstract void exit();

    /**
     * Has the processor's loop run a task, in order of posting. Called from any thread, and waits out a full heap. A
     * task that throws {@link OutOfMemoryError} is run again.
     */
    public abstract void post(Runnable task);

    /** Ends the present pass early, because a thread waits for the next poll. Called from any thread. */
    public abstract void endPassEarly();

    /** Unparks a thread ahead of those that are already runnable. The caller must hold the processor. */
    public abstract void unparkFirst(Thread thread);

    /** How many threads wait in the run queue. */
    public abstract int runnable();

    public final boolean hasRunnable() {
        return runnable() > 0;
    }

    /** Whether it has run many threads since it last slept, so that more work is likely to follow. Only a hint. */
    public abstract boolean isSaturated();

    /** Whether recent turns were short, so that the present pass is likely to end soon. Only a hint. */
    public abstract boolean hasQuickTurns();

    /** As {@link Processors#schedule}, on this processor. The caller must hold it. */
    public abstract Processors.Timer schedule(long delayNanos, Runnable action);

    /** The caller must hold the processor. */
    public abstract void count(Statistic counter, long amount);
}
