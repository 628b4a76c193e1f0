package dev.ringpoll.scheduler;

import dev.ringpoll.Counter;
import java.util.concurrent.atomic.AtomicLongArray;

/** A value for each counter, which any thread may read. */
@SuppressWarnings("EnumOrdinal") // An array is the only map cheap enough for the hot path.
final class Counts {
    private final AtomicLongArray values = new AtomicLongArray(Counter.values().length);

    /** For counts with one writer at a time: no atomic instruction. */
    void addAlone(Counter counter, long amount) {
        values.setOpaque(counter.ordinal(), values.getPlain(counter.ordinal()) + amount);
    }

    void add(Counter counter, long amount) {
        values.addAndGet(counter.ordinal(), amount);
    }

    long get(Counter counter) {
        return values.getOpaque(counter.ordinal());
    }
}
