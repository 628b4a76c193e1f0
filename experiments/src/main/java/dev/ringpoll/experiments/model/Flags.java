package dev.ringpoll.experiments.model;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Flag names with their values, written as {@code connections=256 payload=128}. A point is one of these. */
public record Flags(SortedMap<String, String> values) {
    public static final Flags NONE = new Flags(new TreeMap<>());

    /** Offered load as a share of measured capacity. The runner turns it into a {@link #RATE}. */
    public static final String LOAD_PERCENT = "load-percent";

    public static final String RATE = "rate";

    public Flags {
        values = Collections.unmodifiableSortedMap(new TreeMap<>(values));
    }

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public static Flags of(String text) {
        var values = new TreeMap<String, String>();
        for (String pair : text.strip().split("\\s+", -1)) {
            int equals = pair.indexOf('=');
            if (equals > 0) {
                values.put(pair.substring(0, equals), pair.substring(equals + 1));
            } else if (!pair.isEmpty()) {
                throw new IllegalArgumentException("'" + pair + "' is not of the form name=value");
            }
        }
        return new Flags(values);
    }

    /** Every combination of comma-separated values: {@code connections=1,256 payload=64,128} is four points. */
    public static List<Flags> grid(String text) {
        List<Flags> points = List.of(NONE);
        for (var axis : of(text).values.entrySet()) {
            points = points.stream()
                    .flatMap(point ->
                            Stream.of(axis.getValue().split(",")).map(value -> point.with(axis.getKey(), value)))
                    .toList();
        }
        return points;
    }

    public boolean has(String name) {
        return values.containsKey(name);
    }

    public Optional<String> value(String name) {
        return Optional.ofNullable(values.get(name));
    }

    public long number(String name, long absent) {
        return value(name).map(Long::parseLong).orElse(absent);
    }

    public Flags with(String name, String value) {
        var changed = new TreeMap<>(values);
        changed.put(name, value);
        return new Flags(changed);
    }

    public Flags with(Flags overrides) {
        var changed = new TreeMap<>(values);
        changed.putAll(overrides.values);
        return new Flags(changed);
    }

    public Flags without(Iterable<String> names) {
        var changed = new TreeMap<>(values);
        names.forEach(changed::remove);
        return new Flags(changed);
    }

    /** Whether no name has one value here and another there. */
    public boolean agreesWith(Flags other) {
        return with(other).equals(other.with(this));
    }

    @JsonValue
    @Override
    public String toString() {
        return values.entrySet().stream()
                .map(entry -> entry.getKey() + "=" + entry.getValue())
                .collect(joining(" "));
    }
}
