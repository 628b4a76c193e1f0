package dev.ringpoll.spi;

import dev.ringpoll.Statistic;
import org.jspecify.annotations.Nullable;

/**
 * A runtime's scheduler, as a backend sees it. Any thread may call it. It is a class because compiled code checks the
 * receiver at every call through an interface.
 */
public abstract class Processors {
    protected Processors() {}

    public abstract int size();

    public abstract Processor get(int index);

    /**
     * Takes hold of the processor that the calling thread runs on, which keeps the monitor from handing it off until
     * {@link Processor#exit}.
     *
     * @return null if the thread is not one of the runtime's, or has lost its processor
     */
    public abstract @Nullable Processor enter();

    /** The index of the calling thread's processor, or -1. Only a hint: a handoff can outdate it at once. */
    public abstract int currentIndex();

    /** The processor to which the scheduler wants the sockets moved that the calling thread reads now, or -1. */
    public abstract int movedTo();

    /** A processor for a thread that has none: the same one for the same thread. */
    public abstract Processor forExternalThread();

    public abstract void count(Statistic counter, long amount);

    /** Calls {@code action} on a processor's loop once the delay has passed, unless the timer is cancelled. */
    public abstract Timer schedule(long delayNanos, Runnable action);

    /**
     * Makes a system call that may block, and lets the processor go on without the caller meanwhile.
     *
     * @param history if it expects a slow call, the processor is handed off at once and not when the monitor notices
     */
    public abstract long blockingCall(CallHistory history, int number, long a1, long a2, long a3, long a4);

    /** A scheduled action. */
    public interface Timer {
        void cancel();
    }
}
