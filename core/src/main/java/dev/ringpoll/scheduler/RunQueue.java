package dev.ringpoll.scheduler;

import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A processor's runnable threads, first in, first out. Only the processor's holder adds; anyone takes, which is how
 * threads are stolen. It grows as needed, so its bound is the number of threads.
 */
final class RunQueue {
    private static final int INITIAL_CAPACITY = 256;

    private final AtomicLong head = new AtomicLong();
    /** Its release store publishes a slot, and any new array, to takers' acquire loads. */
    private final AtomicLong tail = new AtomicLong();

    private volatile @Nullable Runnable[] slots = new Runnable[INITIAL_CAPACITY];
    /** The holder's: slots below this keep no thread alive. */
    private long swept;

    void add(Runnable thread) {
        long end = tail.getPlain();
        @Nullable Runnable[] array = slots;
        if (end - swept == array.length) {
            sweep();
            if (end - swept == array.length) {
                array = grow(array, end);
            }
        }
        array[(int) end & (array.length - 1)] = thread;
        tail.setRelease(end + 1);
    }

    @Nullable
    Runnable take() {
        while (true) {
            long first = head.get();
            if (first >= tail.getAcquire()) {
                return null;
            }
            @Nullable Runnable[] array = slots;
            Runnable thread = array[(int) first & (array.length - 1)];
            // The holder clears or reuses a slot only once head has passed it, and then this fails.
            if (head.compareAndSet(first, first + 1)) {
                return thread;
            }
        }
    }

    int size() {
        long first = head.get();
        return (int) (tail.getAcquire() - first);
    }

    /** Clears the slots that were taken. For the holder only: a taker cannot know that its slot is not reused. */
    void sweep() {
        @Nullable Runnable[] array = slots;
        for (long first = head.get(); swept < first; swept++) {
            array[(int) swept & (array.length - 1)] = null;
        }
    }

    private @Nullable Runnable[] grow(@Nullable Runnable[] old, long end) {
        @Nullable Runnable[] larger = new Runnable[old.length * 2];
        for (long i = swept; i < end; i++) {
            larger[(int) i & (larger.length - 1)] = old[(int) i & (old.length - 1)];
        }
        slots = larger;
        return larger;
    }
}
