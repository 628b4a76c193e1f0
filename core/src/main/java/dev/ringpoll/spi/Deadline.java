package dev.ringpoll.spi;

import dev.ringpoll.jdk.Fields;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One side's deadline. An {@link Instant} is kept as wall-clock time, so that setting it reads no clock, and a timeout
 * as monotonic time; a side uses only one of the two. A timer is armed only when a call parks, and is left alone for as
 * long as it is due no later than the deadline: moving a deadline later is one store, and costs one early wake-up when
 * the old time comes.
 */
public final class Deadline implements Runnable {
    public static final long NONE = Long.MAX_VALUE;

    private static final long NANOS_PER_SECOND = 1_000_000_000;
    private static final long NANOS_PER_MILLI = 1_000_000;
    /** Timers run on the monotonic clock. Looking again now and then notices a wall clock that was stepped forward. */
    private static final long LONGEST_TIMER_NANOS = 60 * NANOS_PER_SECOND;

    /** Keeps monotonic times positive, as wall-clock times are. */
    private static final long MONOTONIC_ORIGIN = System.nanoTime();

    /** Far timers are brought forward to multiples of this, so that they fire in groups and seldom wake a processor. */
    private static final long GROUP_NANOS = 1L << 28;

    private static final VarHandle DUE_NANOS = Fields.handle(MethodHandles.lookup(), "dueNanos", long.class);

    private final Side side;

    /** Which clock {@code dueNanos} is on. Written before that and read after it. */
    private boolean monotonic;

    /** Written by any thread. */
    private volatile long dueNanos = NONE;

    /** Guarded by the side's lock, like the next field. */
    private Processors.@Nullable Timer timer;

    private long timerDueNanos;

    /** Set before a timer is scheduled, and cleared by any timer before it wakes the side. */
    private volatile boolean armed;

    Deadline(Side side) {
        this.side = side;
    }

    /**
     * Gives {@link #NONE} for null, and for instants after 2262. Call it before anything else: it is short enough to be
     * inlined, and then the compiler need not allocate the caller's instant.
     */
    public static long toEpochNanos(@Nullable Instant instant) {
        return instant == null ? NONE : toNanos(instant.getEpochSecond(), instant.getNano());
    }

    /** Returns whether the deadline moved earlier, in which case a parked call must look at it again. */
    boolean set(long epochNanos) {
        return epochNanos < (long) DUE_NANOS.getAndSet(this, epochNanos);
    }

    void setTimeout(long nanos) {
        monotonic = true;
        dueNanos = now() + Math.min(nanos, NONE / 2);
    }

    /** After {@link #setTimeout}. */
    long remainingNanos() {
        return dueNanos - now();
    }

    boolean isSet() {
        return dueNanos != NONE;
    }

    boolean hasPassed() {
        long at = dueNanos;
        // The coarse wall clock is the cheaper one to read.
        return at != NONE && (monotonic || (System.currentTimeMillis() + 1) * NANOS_PER_MILLI > at) && now() >= at;
    }

    /** Makes sure that the side is woken by the deadline. Returns false if it has passed. */
    boolean arm(Processors processors) {
        long at = dueNanos;
        if (at == NONE || (armed && timer != null && timerDueNanos <= at)) {
            return true;
        }
        long now = now();
        if (now >= at) {
            return false;
        }
        disarm();
        long delayNanos = Math.min(at - now, LONGEST_TIMER_NANOS);
        if (delayNanos > 4 * GROUP_NANOS) {
            delayNanos -= Math.floorMod(System.nanoTime() + delayNanos, GROUP_NANOS);
        }
        timerDueNanos = now + delayNanos;
        armed = true;
        timer = processors.schedule(delayNanos, this);
        return true;
    }

    /** The timer's action. */
    @Override
    public void run() {
        armed = false;
        side.wake();
    }

    void disarm() {
        if (timer != null) {
            timer.cancel();
            timer = null;
        }
    }

    private long now() {
        return monotonic ? System.nanoTime() - MONOTONIC_ORIGIN : toEpochNanos(Instant.now());
    }

    /** A method of its own, so that {@link #toEpochNanos} stays short enough to be inlined. */
    private static long toNanos(long seconds, int nanos) {
        return seconds >= NONE / NANOS_PER_SECOND ? NONE : Math.max(seconds, 0) * NANOS_PER_SECOND + nanos;
    }
}
