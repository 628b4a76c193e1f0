package dev.ringpoll.scheduler;

import dev.ringpoll.Counter;
import dev.ringpoll.Statistic;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/** A value for each of core's counters and each of the backend's, which any thread may read. */
final class Counts {
    private static final int CORE = Counter.values().length;
    private static final VarHandle VALUE = MethodHandles.arrayElementVarHandle(long[].class);

    private final long[] values = new long[CORE + Statistic.MOST_OF_A_BACKEND];

    /** Adds without an atomic instruction, so only one thread may write at a time. */
    void addPlain(Statistic statistic, long amount) {
        values[slot(statistic)] += amount;
    }

    void add(Statistic statistic, long amount) {
        long _ = (long) VALUE.getAndAdd(values, slot(statistic), amount);
    }

    long get(Statistic statistic) {
        return (long) VALUE.getOpaque(values, slot(statistic));
    }

    private static int slot(Statistic statistic) {
        return statistic.slot() + (statistic instanceof Counter ? 0 : CORE);
    }
}
