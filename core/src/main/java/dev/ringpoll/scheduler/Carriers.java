package dev.ringpoll.scheduler;

import dev.ringpoll.Statistic;
import dev.ringpoll.jdk.FullHeap;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A scheduler's carriers: one for each processor, and a bounded number of spares that end when long unused. */
final class Carriers {
    private static final AtomicInteger NUMBERS = new AtomicInteger();

    private final Scheduler scheduler;
    private final int limit;
    private final AtomicInteger alive = new AtomicInteger();
    /** Used as a stack, so that the spares that are not needed stay idle and end. */
    private final Deque<Carrier> spares = new ConcurrentLinkedDeque<>();

    private final Queue<Carrier> spareStack = Collections.asLifoQueue(spares);

    /** Every carrier's counts. A new carrier carries on with those of one that ended, so totals never fall. */
    private final Queue<Counts> allCounts = new ConcurrentLinkedQueue<>();

    private final Queue<Counts> unusedCounts = new ConcurrentLinkedQueue<>();

    private volatile long keepAliveNanos;

    Carriers(Scheduler scheduler, int limit, long keepAliveNanos) {
        this.scheduler = scheduler;
        this.limit = limit;
        this.keepAliveNanos = keepAliveNanos;
    }

    /** A running carrier that the caller must assign or put back. Null at the bound, or if the system has no thread. */
    @Nullable
    Carrier reserve(boolean beyondLimit) {
        Carrier spare = spares.pollFirst();
        if (spare != null) {
            return spare;
        }
        if (alive.getAndUpdate(count -> count < limit || beyondLimit ? count + 1 : count) >= limit && !beyondLimit) {
            return null;
        }
        Counts counts = null;
        try {
            counts = takeCounts();
            Carrier carrier = new Carrier(scheduler, this, counts, "ringpoll-carrier-" + NUMBERS.getAndIncrement());
            carrier.start();
            return carrier;
        } catch (OutOfMemoryError noThread) {
            ended(counts);
            return null;
        }
    }

    private Counts takeCounts() {
        Counts counts = unusedCounts.poll();
        if (counts == null) {
            counts = new Counts();
            allCounts.add(counts);
        }
        return counts;
    }

    void addSpare(Carrier carrier) {
        FullHeap.add(spareStack, carrier);
    }

    boolean removeSpare(Carrier carrier) {
        return spares.removeLastOccurrence(carrier);
    }

    long total(Statistic counter) {
        return allCounts.stream().mapToLong(counts -> counts.get(counter)).sum();
    }

    void ended(@Nullable Counts counts) {
        alive.decrementAndGet();
        if (counts != null) {
            unusedCounts.add(counts);
        }
    }

    int alive() {
        return alive.get();
    }

    int spares() {
        return spares.size();
    }

    long keepAliveNanos() {
        return keepAliveNanos;
    }

    /** Tells the spares to end, and returns them. Those that still carry a user's thread end when it unmounts. */
    List<Carrier> dismissSpares() {
        keepAliveNanos = 0;
        List<Carrier> dismissed = List.copyOf(spares);
        dismissed.forEach(LockSupport::unpark);
        return dismissed;
    }
}
