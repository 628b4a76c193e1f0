package dev.ringpoll.experiments.subjects;

import dev.ringpoll.experiments.host.ChildProcess;
import dev.ringpoll.experiments.host.MachineTimes;
import dev.ringpoll.experiments.load.Load;
import dev.ringpoll.experiments.load.LoadSpec;
import dev.ringpoll.experiments.model.Setting;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Map;

/** Measures what connections blocked in a read cost a warm server. Each has echoed one byte. */
@SuppressWarnings("NullAway.Init") // warm sets the fields, and a round calls it first.
final class ParkedSubject extends ProcessSubject {
    private static final Duration SETTLING = Duration.ofMillis(50);
    /**
     * Opening the connections makes a pool grow. A pool is trimmed every second, and needs three trims to shrink back.
     */
    private static final Duration POOL_SHRINK_DELAY = Duration.ofMillis(3200);

    private static final Duration SPARE_CARRIER_EXIT_TIMEOUT = Duration.ofSeconds(11);

    private final LoadSpec parked;
    private final ServerProcess server;

    private ChildProcess child;
    private InetSocketAddress address;
    private Warmup warmup;
    private long nativeAtStart;
    private boolean steady;

    private record Footprint(Map<String, Long> memory, long rssBytes) {}

    ParkedSubject(Trial trial, TrialProcesses processes) throws IOException {
        super(trial, processes);
        this.parked = LoadSpec.of(settings);
        this.server = ServerProcess.of(settings, trial.site().address());
    }

    @Override
    public void warm() throws IOException, InterruptedException {
        child = processes.start("the server", cpus.server(), server.command());
        address = server.awaitAddress(child);
        // Pools grow in the warm-up and shrink after it, so their baseline comes before.
        nativeAtStart = Metrics.nativeBytes(server.memory(child));
        warmup = new Warmup(trial, child.probe());
        // The threads of a warm server park with compiled frames, so the JIT must finish first.
        try (Load shortConnections = trial.connect(address, cpus, LoadSpec.onShortConnections(settings))) {
            steady = warmup.settle(length -> shortConnections.run(length).requests(), SteadyStateDetector::isJitQuiet);
        }
    }

    @Override
    public Measurement finish(Metrics metrics) throws IOException, InterruptedException {
        metrics.putFlag("steady", steady);
        Footprint empty = footprint();
        try (Load generator = trial.connect(address, cpus, parked)) {
            measureIdle(metrics);
            if (Metrics.get(server.counters(child), "count_pool_bytes") > 0) {
                Thread.sleep(POOL_SHRINK_DELAY);
            }
            countThreads(metrics);
            putGrowth(empty, footprint(), metrics);
            // The figures mean nothing unless every connection still answers.
            generator.run(Duration.ofMillis(1));
            new VariantCheck(settings, server.counters(child)).checkEcho();
        }
        return metrics.toMeasurement();
    }

    private Footprint footprint() throws IOException, InterruptedException {
        Thread.sleep(SETTLING);
        return new Footprint(server.memory(child), child.probe().rssBytes());
    }

    private void measureIdle(Metrics metrics) throws IOException, InterruptedException {
        // Let the JIT finish what the new connections gave it to do.
        long jitNanos = -1;
        for (int waits = 0; waits < 40 && jitNanos != warmup.jitNanos(); waits++) {
            jitNanos = warmup.jitNanos();
            Thread.sleep(SETTLING);
        }
        MachineTimes start = MachineTimes.of(cpus.server());
        long startCpuNanos = child.probe().cpuNanos();
        Thread.sleep(trial.measuring());
        long cpuNanos = child.probe().cpuNanos() - startCpuNanos;
        MachineTimes end = MachineTimes.of(cpus.server());
        metrics.put("seconds", (end.atNanos() - start.atNanos()) / 1e9);
        metrics.putRatio("idle_cpu_percent", 100 * cpuNanos, end.atNanos() - start.atNanos());
        metrics.put("steal_percent", end.stealPercentSince(start));
    }

    /** On one CPU the burst of new connections can cause a handoff. Its spare carrier is not a cost of waiting. */
    private void countThreads(Metrics metrics) throws IOException, InterruptedException {
        long giveUpNanos = System.nanoTime() + SPARE_CARRIER_EXIT_TIMEOUT.toNanos();
        while (Metrics.get(server.counters(child), "count_carriers") > settings.number(Setting.PROCESSORS)
                && System.nanoTime() - giveUpNanos < 0) {
            Thread.sleep(SETTLING);
        }
        Thread.sleep(SETTLING);
        metrics.putThreads(child.probe());
    }

    private void putGrowth(Footprint empty, Footprint full, Metrics metrics) {
        int connections = parked.connections();
        metrics.putCount("rss_bytes", full.rssBytes);
        metrics.putRatio("rss_bytes_per_connection", full.rssBytes - empty.rssBytes, connections);
        metrics.putMemory(full.memory);
        // The stacks of platform threads show only in resident memory.
        if (!full.memory.isEmpty() && !settings.is(Setting.BACKEND, "threads")) {
            long heapBytes = Metrics.heapBytes(full.memory) - Metrics.heapBytes(empty.memory);
            long nativeBytes = Metrics.nativeBytes(full.memory) - nativeAtStart;
            metrics.putRatio("heap_bytes_per_connection", heapBytes, connections);
            metrics.putRatio("native_bytes_per_connection", nativeBytes, connections);
            metrics.putRatio("bytes_per_connection", heapBytes + nativeBytes, connections);
        }
    }
}
