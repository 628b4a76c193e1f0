package dev.ringpoll.experiments.subjects;

import dev.ringpoll.experiments.host.ChildProcess;
import dev.ringpoll.experiments.host.Kernel;
import dev.ringpoll.experiments.host.MachineTimes;
import dev.ringpoll.experiments.serve.Network;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.function.LongSupplier;
import org.HdrHistogram.Histogram;

/** A contestant whose load runs whenever its processes do. A window is the difference between two of its reports. */
@SuppressWarnings("NullAway.Init") // warm sets the fields, and a round calls it first.
abstract class SelfDrivenSubject extends ProcessSubject implements Subject.Windowed {
    static final String REQUESTS = "requests";
    static final String CPU_NANOS = "cpu_nanos";
    static final String NANOS = "nanos";

    /** A report takes the measured process's own CPU, which must be a small part of the window. */
    private static final Duration SHORTEST_WINDOW = Duration.ofMillis(250);

    private static final Duration LEAD_IN = Duration.ofMillis(20);

    private Warmup warmup;
    private CounterBaseline baseline;
    private long warmupNanos;
    private long requestsSeen;

    SelfDrivenSubject(Trial trial, TrialProcesses processes) throws IOException {
        super(trial, processes);
    }

    /** Starts the load, and returns the process whose CPU time is measured. */
    abstract ChildProcess start() throws IOException, InterruptedException;

    /** At least {@link #REQUESTS}, {@link #CPU_NANOS} and {@link #NANOS}, all taken at one moment. */
    abstract Map<String, Long> report() throws IOException, InterruptedException;

    /** The latencies since the last call. An open loop also drops the requests that were overdue at the call. */
    Histogram takeLatency() throws IOException, InterruptedException {
        return new Histogram(3);
    }

    /** Makes a report, inside the measured JVM. */
    static Map<String, Long> makeReport(LongSupplier completed, Network network) throws IOException {
        long cpuNanos = Kernel.processCpuNanos(0);
        long requests = completed.getAsLong();
        long nanos = System.nanoTime();
        Map<String, Long> report = network.counters();
        report.putAll(Map.of(REQUESTS, requests, CPU_NANOS, cpuNanos, NANOS, nanos));
        return report;
    }

    @Override
    public final void warm() throws IOException, InterruptedException {
        ChildProcess measured = start();
        // These wait until the load runs, and load the classes that later answers need.
        takeLatency();
        requestsSeen = Metrics.get(report(), REQUESTS);
        warmup = new Warmup(trial, measured.probe());
        warmup.settle(
                length -> {
                    Thread.sleep(length);
                    long before = requestsSeen;
                    requestsSeen = Metrics.get(report(), REQUESTS);
                    return requestsSeen - before;
                },
                SteadyStateDetector::isSteady);
        warmupNanos = warmup.elapsedNanos();
        baseline = new CounterBaseline(this, measured.probe(), this::report);
    }

    @Override
    public final Duration shortestWindow() {
        return SHORTEST_WINDOW;
    }

    @Override
    public final Window measure(Duration length) throws IOException, InterruptedException {
        // The first call drops the requests that fell due during the pause, and the second the lead-in's latencies.
        takeLatency();
        Thread.sleep(LEAD_IN);
        takeLatency();
        long startJitNanos = warmup.jitNanos();
        Map<String, Long> before = report();
        MachineTimes start = MachineTimes.of(cpus.all());
        Thread.sleep(length);
        Map<String, Long> after = report();
        // A disk and the other end work outside the process.
        long machineNanos = MachineTimes.of(cpus.all()).busyNanosSince(start);
        return new Window(
                Metrics.change(before, after, REQUESTS),
                Metrics.change(before, after, NANOS),
                Metrics.change(before, after, CPU_NANOS),
                0,
                machineNanos,
                warmup.jitNanos() - startJitNanos,
                takeLatency(),
                null);
    }

    @Override
    public Measurement finish(Metrics metrics) throws IOException, InterruptedException {
        Map<String, Long> counters = report();
        baseline.finish(counters, baseline.changeOf(REQUESTS, counters), metrics);
        new VariantCheck(settings, counters).checkBackend();
        metrics.put("warmup_seconds", warmupNanos / 1e9);
        return metrics.toMeasurement();
    }
}
