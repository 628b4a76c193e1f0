package dev.ringpoll.experiments.results;

import dev.ringpoll.experiments.model.Settings;
import java.util.Locale;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * One row of {@code results.csv}.
 *
 * @param number counts from 1 in the order of measuring
 * @param settings all that the trial was given: the point's, the contestant's and the offered rate
 * @param note why it failed or was repeated, or else its peer's version
 */
public record Run(
        int number,
        String experiment,
        String stage,
        Settings point,
        String contestant,
        int repetition,
        Status status,
        Settings settings,
        String note,
        SortedMap<String, Double> metrics) {

    /** How many latencies the run's interval log holds; absent if it has none. */
    public static final String LATENCY_SAMPLES = "latency_samples";

    Run with(Status changed) {
        return new Run(number, experiment, stage, point, contestant, repetition, changed, settings, note, metrics);
    }

    Run with(String newNote, SortedMap<String, Double> figures) {
        return new Run(number, experiment, stage, point, contestant, repetition, status, settings, newNote, figures);
    }

    Run without(String metric) {
        var rest = new TreeMap<>(metrics);
        rest.remove(metric);
        return with(note, rest);
    }

    public enum Status {
        OK,
        /** Only in format 1: measured under too much steal time or compiling, and replaced by a later run. */
        REPEATED,
        FAILED,
        /** Of an experiment that was then started anew, on another machine or build. */
        SUPERSEDED;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }
}
