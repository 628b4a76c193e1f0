package dev.ringpoll.experiments.subjects;

import dev.ringpoll.experiments.load.Phase;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.HdrHistogram.Histogram;
import org.apache.commons.math3.stat.StatUtils;

/** Combines the windows that a trial kept into the figures of one run. */
public final class Windows {
    /** How far the typical cost of the later windows may be from that of the earlier ones. */
    private static final double MAX_DRIFT = 0.1;

    private final List<Double> costs = new ArrayList<>();
    private final Histogram latency = new Histogram(3);
    private final Histogram lag = new Histogram(3);
    private final List<Double> p50s = new ArrayList<>();
    private final List<Double> p99s = new ArrayList<>();

    private long requests;
    private long nanos;
    private long cpuNanos;
    private long busyNanos;
    private long bothEndsNanos;
    private long jitNanos;
    private double generatorBusyNanos;

    public void add(Window window) {
        costs.add((double) window.cpuNanos() / Math.max(1, window.requests()));
        requests += window.requests();
        nanos += window.nanos();
        cpuNanos += window.cpuNanos();
        busyNanos += window.busyNanos();
        bothEndsNanos += window.bothEndsNanos();
        jitNanos += window.jitNanos();
        Phase load = window.load();
        if (load != null) {
            lag.add(load.lag());
            generatorBusyNanos += load.busyPercent() / 100 * load.nanos();
        }
        if (window.latency().getTotalCount() > 0) {
            latency.add(window.latency());
            p50s.add(window.latency().getValueAtPercentile(50) / 1e3);
            p99s.add(window.latency().getValueAtPercentile(99) / 1e3);
        }
    }

    /**
     * CPU time is summed, because a median would leave out occasional costs such as a garbage collection.
     *
     * @param openLoop whether latencies count from a due time; only then are the whole run's percentiles reported
     */
    public Metrics toMetrics(String role, boolean openLoop) throws IOException {
        if (requests == 0) {
            throw new IOException("no request completed in any window; raise the rate or lower the burst");
        }
        Metrics metrics = new Metrics();
        metrics.putCount("windows", costs.size());
        metrics.putRate(requests, nanos);
        metrics.putCpu(role, requests, nanos, cpuNanos);
        // If the time of both ends comes from the coarse /proc/stat, it can be below the process's exact CPU time.
        metrics.put("machine_cpu_us", Math.max(bothEndsNanos, cpuNanos) / 1e3 / requests);
        if (busyNanos > 0) {
            metrics.put("server_cpus_busy_us", busyNanos / 1e3 / requests);
        }
        metrics.putRatio("jit_cpu_percent", 100 * jitNanos, cpuNanos);
        metrics.putFlag("steady", jitNanos <= SteadyStateDetector.QUIET_JIT_SHARE * cpuNanos && !drifted());
        metrics.put("window_p50_us", median(p50s));
        metrics.put("window_p99_us", median(p99s));
        if (generatorBusyNanos > 0) {
            metrics.putGenerator(100 * generatorBusyNanos / nanos, lag);
        }
        if (openLoop) {
            metrics.putLatency(latency, List.of(latency));
        }
        return metrics;
    }

    private boolean drifted() {
        double earlier = median(costs.subList(0, Math.ceilDiv(costs.size(), 2)));
        return Math.abs(median(costs.subList(costs.size() / 2, costs.size())) - earlier) > MAX_DRIFT * earlier;
    }

    private static double median(List<Double> values) {
        return StatUtils.percentile(values.stream().mapToDouble(value -> value).toArray(), 50);
    }
}
