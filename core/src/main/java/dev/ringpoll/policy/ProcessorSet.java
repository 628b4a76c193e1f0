package dev.ringpoll.policy;

import java.util.concurrent.atomic.AtomicLongArray;

/** A set of processors' indexes that any thread may change. It writes only what differs, so asking again is cheap. */
final class ProcessorSet {
    static {
        // The first use links the atomic calls, which allocates. Do that now, since a waker must work on a full heap.
        ProcessorSet set = new ProcessorSet(1);
        set.set(0, true);
        int _ = set.firstFrom(0);
    }

    private final AtomicLongArray words;

    ProcessorSet(int processors) {
        words = new AtomicLongArray(Math.ceilDiv(processors, Long.SIZE));
    }

    boolean contains(int index) {
        return (words.get(index / Long.SIZE) & 1L << index) != 0;
    }

    void set(int index, boolean member) {
        int word = index / Long.SIZE;
        long bit = 1L << index;
        for (long seen = words.get(word); ((seen & bit) != 0) != member; seen = words.get(word)) {
            boolean _ = words.compareAndSet(word, seen, seen ^ bit);
        }
    }

    /** The lowest member that is at least {@code index}, or -1. */
    int firstFrom(int index) {
        long mask = -1L << index;
        for (int word = index / Long.SIZE; word < words.length(); word++) {
            long members = words.get(word) & mask;
            if (members != 0) {
                return word * Long.SIZE + Long.numberOfTrailingZeros(members);
            }
            mask = -1;
        }
        return -1;
    }
}
