package dev.ringpoll.scheduler;

import dev.ringpoll.policy.StallPolicy;
import dev.ringpoll.spi.Poller;
import dev.ringpoll.spi.Processors;
import java.util.PriorityQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A processor's timers. Only its holder calls these methods, except that any thread may cancel an entry, and the
 * monitor watches the alarm. A poll with a timeout sets and cancels a kernel timer each time, so the processor sleeps
 * without one while its next timer is far off, and leaves an alarm for the monitor.
 */
final class Timers {
    private static final int MIN_PURGE = 64;
    private static final long NO_ALARM = Long.MIN_VALUE;
    /**
     * How long before a timer is due the monitor wakes the processor, so that the timer is on time even if the monitor
     * is not.
     */
    private static final long ALARM_LEAD_NANOS = 2 * StallPolicy.USUAL_PAUSE_NANOS;

    /** When the next timer is due, while the monitor tracks it. The monitor clears it, then wakes the processor. */
    private final AtomicLong alarm = new AtomicLong(NO_ALARM);

    private final PriorityQueue<Entry> queue = new PriorityQueue<>((a, b) -> Long.signum(a.dueNanos - b.dueNanos));
    /** Cancels since the last purge. Cancelled entries stay queued, so that a cancel needs no hold on the processor. */
    private final AtomicInteger cancels = new AtomicInteger();

    /** A timer. Running it starts it, so a thread that does not hold the processor can post it. */
    final class Entry implements Processors.Timer, Runnable {
        private final long dueNanos;
        private volatile @Nullable Runnable action;

        Entry(long dueNanos, Runnable action) {
            this.dueNanos = dueNanos;
            this.action = action;
        }

        @Override
        public void cancel() {
            if (action != null) {
                action = null;
                cancels.incrementAndGet();
            }
        }

        @Override
        public void run() {
            if (cancels.get() > Math.max(MIN_PURGE, queue.size() / 2)) {
                cancels.set(0);
                queue.removeIf(queued -> queued.action == null);
            }
            queue.add(this);
        }
    }

    /**
     * Runs what is due, and returns how many timers fired.
     *
     * @param ready gets room for a thread before each. The JDK would wait for memory for ever, and keep the processor
     *     meanwhile.
     */
    int fire(long nowNanos, ReadyThreads ready) {
        int fired = 0;
        for (Entry entry = queue.peek(); entry != null; entry = queue.peek()) {
            Runnable action = entry.action;
            if (action != null && entry.dueNanos - nowNanos > 0) {
                break;
            }
            ready.makeRoom();
            queue.remove();
            if (action != null) {
                entry.action = null;
                action.run();
                fired++;
            }
        }
        return fired;
    }

    /** Removes every timer, and passes on the actions that were not cancelled. */
    void drain(Consumer<Runnable> taker) {
        for (Entry entry = queue.poll(); entry != null; entry = queue.poll()) {
            Runnable action = entry.action;
            if (action != null) {
                taker.accept(action);
            }
        }
    }

    /** Whether there is a timer that the monitor does not track, as one that is nearly due. Others get only a hint. */
    boolean needsClock() {
        Entry next = queue.peek();
        return next != null && next.dueNanos != alarm.get();
    }

    /** How long a sleep may last: {@link Poller#FOREVER} if there is no timer, or if the alarm will end it. */
    long planSleep(long nowNanos) {
        Entry next = queue.peek();
        if (next != null && next.dueNanos - nowNanos <= ALARM_LEAD_NANOS + StallPolicy.CALM_PAUSE_NANOS) {
            return Math.max(0, next.dueNanos - nowNanos);
        }
        alarm.set(next == null ? NO_ALARM : next.dueNanos);
        return Poller.FOREVER;
    }

    long nanosUntilAlarm(long nowNanos) {
        long dueNanos = alarm.get();
        return dueNanos == NO_ALARM ? Long.MAX_VALUE : dueNanos - ALARM_LEAD_NANOS - nowNanos;
    }

    /** Clears the alarm if its time has come. Returns whether it did. */
    boolean clearAlarmIfDue(long nowNanos) {
        return nanosUntilAlarm(nowNanos) <= 0 && alarm.getAndSet(NO_ALARM) != NO_ALARM;
    }
}
