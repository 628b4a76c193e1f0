package dev.ringpoll.scheduler;

import dev.ringpoll.jdk.FullHeap;
import dev.ringpoll.spi.Processors;
import java.util.concurrent.Delayed;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The timer of a virtual thread's sleep, timed park or timed wait. Unlike a processor's other timers, it outlives the
 * runtime, as the thread does. The JDK only ever cancels it, and ignores a wake-up that comes too late.
 */
@SuppressWarnings("ComparableType") // The interface fixes it.
final class WaitTimer implements ScheduledFuture<Void>, Runnable {
    /** A century. It keeps the difference between any two due times from overflowing. */
    private static final long LONGEST_NANOS = TimeUnit.DAYS.toNanos(36_500);

    private final long dueNanos;
    /** Null once it has fired or was cancelled. */
    private volatile @Nullable Runnable wake;
    /** A canceller that misses it only leaves an empty timer in the processor's queue. */
    private Processors.@Nullable Timer started;

    private WaitTimer(Runnable wake, long delayNanos) {
        this.wake = wake;
        this.dueNanos = System.nanoTime() + Math.min(delayNanos, LONGEST_NANOS);
    }

    /** Called on the carrier, as the thread's turn ends. If this threw, the JDK would lose the thread. */
    static WaitTimer start(Scheduler scheduler, Runnable wake, long delayNanos) {
        while (true) {
            try {
                WaitTimer timer = new WaitTimer(wake, delayNanos);
                timer.startOn(scheduler, Math.min(delayNanos, LONGEST_NANOS));
                return timer;
            } catch (OutOfMemoryError _) {
                FullHeap.pause();
            }
        }
    }

    /** Called for the action of each timer that a processor leaves when it stops. */
    static void continueAfterClose(Runnable action) {
        if (action instanceof WaitTimer timer) {
            timer.startAfterClose();
        }
    }

    private void startOn(Scheduler scheduler, long delayNanos) {
        if (!scheduler.isStopped()) {
            started = scheduler.schedule(delayNanos, this);
        }
        // A processor that stops hands over what it was given before. If that includes this timer, it still fires once.
        if (scheduler.isStopped()) {
            startAfterClose();
        }
    }

    private void startAfterClose() {
        started = AfterCloseExecutor.schedule(this, getDelay(TimeUnit.NANOSECONDS));
    }

    @Override
    public void run() {
        Runnable action = wake;
        if (action != null) {
            wake = null;
            action.run();
        }
    }

    @Override
    public boolean cancel(boolean mayInterrupt) {
        if (isDone()) {
            return false;
        }
        wake = null;
        Processors.Timer timer = started;
        if (timer != null) {
            timer.cancel();
        }
        return true;
    }

    @Override
    public boolean isDone() {
        return wake == null;
    }

    @Override
    public long getDelay(TimeUnit unit) {
        return unit.convert(dueNanos - System.nanoTime(), TimeUnit.NANOSECONDS);
    }

    @Override
    public int compareTo(Delayed other) {
        throw new UnsupportedOperationException();
    }

    @Override
    public boolean isCancelled() {
        throw new UnsupportedOperationException();
    }

    @Override
    public Void get() {
        throw new UnsupportedOperationException();
    }

    @Override
    public Void get(long timeout, TimeUnit unit) {
        throw new UnsupportedOperationException();
    }
}
