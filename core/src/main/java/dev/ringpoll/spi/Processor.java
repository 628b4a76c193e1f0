package dev.ringpoll.spi;

import dev.ringpoll.Statistic;
import dev.ringpoll.pool.BufferCache;

/**
 * One of a runtime's processors. Its poller, cache and counters belong to whoever holds it: its carrier's loop, a task
 * that was {@linkplain #post posted}, or a thread between {@link Processors#enter} and {@link #exit}. A holder must not
 * park, yield or take a lock.
 */
public interface Processor {
    int index();

    /** Lets go after {@link Processors#enter}. */
    void exit();

    /** Has the processor's loop run a task, in order of posting. Called from any thread. A task that throws
     * {@link OutOfMemoryError} is run again.
     */
    void post(Runnable task);

    /** Ends the present pass early, because a thread waits for the next poll. Called from any thread. */
    void hurry();

    /** For the holder only: unparks a thread ahead of those that are runnable already. */
    void unparkFirst(Thread thread);

    /** How many threads wait in the run queue. */
    int runnable();

    default boolean hasRunnable() {
        return runnable() > 0;
    }

    /** For the holder only. */
    BufferCache buffers();

    /** For the holder only. */
    void count(Statistic counter, long amount);
}
