package dev.ringpoll.experiments.analysis;

import dev.ringpoll.experiments.model.Metric;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.experiments.results.Run;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * One contestant at one point of a stage.
 *
 * @param pick whom a "best of" contestant stands for here
 * @param runs the valid runs, one for each repetition that has one
 * @param latency those runs' histograms merged, in nanoseconds
 * @param notes its marks in words, with how many runs failed or were set aside
 * @param problems why runs are missing
 */
public record Cell(
        Settings point,
        String contestant,
        @Nullable String pick,
        List<Run> runs,
        Histogram latency,
        Set<Mark> marks,
        List<String> notes,
        List<String> problems) {

    public String label() {
        return pick == null ? contestant : contestant + " (" + pick + ")";
    }

    /** The mean over repetitions, or for a percentile its value in the merged histogram. */
    public Optional<Estimate> estimate(Metric metric) {
        if (metric.percentile().isEmpty()) {
            return estimate(metric.column());
        }
        if (latency.getTotalCount() == 0) {
            return Optional.empty();
        }
        double merged = latencyMicros(metric.percentile().getAsDouble());
        Estimate spread = estimate(metric.column()).orElse(Estimate.mean(merged));
        return Optional.of(new Estimate(
                merged, Math.min(spread.low(), merged), Math.max(spread.high(), merged), spread.samples()));
    }

    public Optional<Estimate> estimate(String column) {
        double[] values =
                byRepetition(column).values().stream().mapToDouble(v -> v).toArray();
        if (values.length == 0) {
            return Optional.empty();
        }
        Estimate mean = Estimate.mean(values);
        // No metric can be negative, whatever a t interval of few samples says.
        double low = mean.value() < 0 ? mean.low() : Math.max(0, mean.low());
        return Optional.of(new Estimate(mean.value(), low, mean.high(), mean.samples()));
    }

    public double latencyMicros(double percentile) {
        return latency.getValueAtPercentile(percentile) / 1000.0;
    }

    SortedMap<Integer, Double> byRepetition(String column) {
        var values = new TreeMap<Integer, Double>();
        runs.forEach(run -> valueOf(run, column).ifPresent(value -> values.put(run.repetition(), value)));
        return values;
    }

    /** A measured column, or one that follows from measured ones. */
    private static Optional<Double> valueOf(Run run, String column) {
        Map<String, Double> measured = run.metrics();
        if (measured.containsKey(column)) {
            return Optional.of(measured.get(column));
        }
        long connections = run.settings().number(Setting.CONNECTIONS, 1);
        if (column.equals(Metric.HELD_BYTES_PER_CONNECTION.column()) && measured.containsKey("heap_bytes")) {
            double held = measured.get("heap_bytes")
                    + measured.getOrDefault("caller_buffer_bytes", 0.0)
                    + measured.getOrDefault("native_buffer_bytes", 0.0)
                    + measured.getOrDefault("socket_queue_bytes", 0.0);
            return Optional.of(held / connections);
        }
        if (column.equals(Metric.PARKED_NATIVE_BYTES.column())) {
            return Optional.ofNullable(measured.get("native_bytes_per_connection"))
                    .map(bytes -> bytes * connections);
        }
        double requests = measured.getOrDefault("requests", 0.0);
        if (column.endsWith("_per_request") && requests > 0) {
            return Optional.ofNullable(measured.get("count_" + column.replace("_per_request", "")))
                    .map(count -> count / requests);
        }
        return Optional.empty();
    }
}
