package dev.ringpoll.scheduler;

import dev.ringpoll.jdk.Fields;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * A processor's runnable threads, first in, first out. Only the processor's holder adds; other processors may
 * take too, which is how threads are stolen. It grows as needed, so its bound is the number of threads.
 */
final class RunQueue {
    private static final int INITIAL_CAPACITY = 256;

    private static final VarHandle HEAD = Fields.handle(MethodHandles.lookup(), "head", long.class);

    private final boolean hasThieves;

    private volatile long head;
    /** Its store publishes a slot, and any new array, to takers. */
    private volatile long tail;

    /**
     * Holds Runnables. It is an Object array because each store into an array of an interface type needs a slow type
     * check.
     */
    private volatile @Nullable Object[] slots = new Object[INITIAL_CAPACITY];
    /** Slots below this keep no thread alive. Accessed only by the holder. */
    private long swept;

    /** @param hasThieves whether anyone but the holder takes. If not, taking needs no atomic instruction. */
    RunQueue(boolean hasThieves) {
        this.hasThieves = hasThieves;
    }

    /** After this, the next {@link #add} allocates nothing. */
    void makeRoom() {
        if (tail - swept == slots.length) {
            sweep();
            if (tail - swept == slots.length) {
                grow();
            }
        }
    }

    void add(Runnable thread) {
        long end = tail;
        @Nullable Object[] array = slots;
        if (end - swept == array.length) {
            makeRoom();
            array = slots;
        }
        array[(int) end & (array.length - 1)] = thread;
        tail = end + 1;
    }

    /** Returns how many threads it took. */
    int stealHalf(RunQueue victim, int most) {
        int wanted = Math.min((victim.size() + 1) / 2, most);
        for (int taken = 0; taken < wanted; taken++) {
            makeRoom();
            Runnable thread = victim.take();
            if (thread == null) {
                return taken;
            }
            add(thread);
        }
        return wanted;
    }

    @Nullable
    Runnable take() {
        while (true) {
            long first = head;
            if (first >= tail) {
                return null;
            }
            @Nullable Object[] array = slots;
            Object thread = array[(int) first & (array.length - 1)];
            if (!hasThieves) {
                HEAD.setOpaque(this, first + 1);
                return (Runnable) thread;
            }
            // The holder clears or reuses a slot only once head has passed it, and then this fails.
            if (HEAD.compareAndSet(this, first, first + 1)) {
                return (Runnable) thread;
            }
        }
    }

    /**
     * Only the holder may call this. It lowers the tail and then reads the head, and a taker reads them the other way
     * round.
     */
    @Nullable
    Runnable takeNewest() {
        long last = tail - 1;
        tail = last;
        if (head >= last) {
            // A thief may be taking the same thread, and only the head can decide between them.
            tail = last + 1;
            return take();
        }
        @Nullable Object[] array = slots;
        Object thread = array[(int) last & (array.length - 1)];
        array[(int) last & (array.length - 1)] = null;
        return (Runnable) thread;
    }

    int size() {
        long first = head;
        return (int) Math.max(0, tail - first);
    }

    /**
     * Clears the slots that were taken. Only the processor's holder may do this, since a thief cannot know that its
     * slot is not reused.
     */
    void sweep() {
        for (long end = head; swept < end; swept++) {
            @Nullable Object[] array = slots;
            array[(int) swept & (array.length - 1)] = null;
        }
    }

    private void grow() {
        @Nullable Object[] larger = new Object[slots.length * 2];
        for (long i = swept; i < tail; i++) {
            larger[(int) i & (larger.length - 1)] = slots[(int) i & (slots.length - 1)];
        }
        slots = larger;
    }
}
