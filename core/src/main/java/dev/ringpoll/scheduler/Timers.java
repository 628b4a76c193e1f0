package dev.ringpoll.scheduler;

import dev.ringpoll.spi.Poller;
import dev.ringpoll.spi.Processors;
import java.util.PriorityQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A processor's timers. Only its holder calls these methods; any thread may cancel an entry. */
final class Timers {
    private static final int MIN_PURGE = 64;

    private final PriorityQueue<Entry> queue = new PriorityQueue<>((a, b) -> Long.signum(a.dueNanos - b.dueNanos));
    /** Cancels since the last purge. Cancelled entries stay queued, so that a cancel needs no hold on the processor. */
    private final AtomicInteger cancels = new AtomicInteger();

    final class Entry implements Processors.Timer {
        private final long dueNanos;
        private volatile @Nullable Runnable action;
        private volatile boolean fired;

        Entry(long dueNanos, Runnable action) {
            this.dueNanos = dueNanos;
            this.action = action;
        }

        @Override
        public boolean hasFired() {
            return fired;
        }

        @Override
        public void cancel() {
            if (!fired) {
                action = null;
                cancels.incrementAndGet();
            }
        }
    }

    void add(Entry entry) {
        if (cancels.get() > Math.max(MIN_PURGE, queue.size() / 2)) {
            cancels.set(0);
            queue.removeIf(queued -> queued.action == null);
        }
        queue.add(entry);
    }

    boolean isEmpty() {
        return queue.isEmpty();
    }

    /** Runs what is due, and returns how many that were. */
    int fire(long nowNanos) {
        int fired = 0;
        for (Entry entry = queue.peek(); entry != null; entry = queue.peek()) {
            Runnable action = entry.action;
            if (action != null && entry.dueNanos - nowNanos > 0) {
                break;
            }
            queue.remove();
            if (action != null) {
                entry.fired = true;
                entry.action = null;
                action.run();
                fired++;
            }
        }
        return fired;
    }

    /** How long a sleep may last; {@link Poller#FOREVER} if there is no timer. */
    long nanosUntilNext() {
        Entry next = queue.peek();
        return next == null ? Poller.FOREVER : Math.max(0, next.dueNanos - System.nanoTime());
    }
}
