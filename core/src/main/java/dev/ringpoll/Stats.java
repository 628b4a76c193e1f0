package dev.ringpoll;

import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;

/** A runtime's counters at about one moment: they are read while it runs. */
public final class Stats {
    private final Map<Counter, Long> totals = new EnumMap<>(Counter.class);
    private final List<Map<Counter, Long>> byProcessor;

    Stats(Function<Counter, Long> total, List<Map<Counter, Long>> byProcessor) {
        for (Counter counter : Counter.values()) {
            totals.put(counter, total.apply(counter));
        }
        this.byProcessor = byProcessor;
    }

    public long get(Counter counter) {
        return totals.getOrDefault(counter, 0L);
    }

    /** One processor's part of what its loop and poller count, such as threads run, polls, events and steals. */
    public long get(Counter counter, int processor) {
        return byProcessor.get(processor).getOrDefault(counter, 0L);
    }

    /** Every counter, by its name in lower case. */
    public SortedMap<String, Long> asMap() {
        SortedMap<String, Long> named = new TreeMap<>();
        totals.forEach((counter, value) -> named.put(counter.name().toLowerCase(Locale.ROOT), value));
        return named;
    }

    @Override
    public String toString() {
        return asMap().toString();
    }
}
