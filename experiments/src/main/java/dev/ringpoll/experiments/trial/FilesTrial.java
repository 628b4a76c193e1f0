package dev.ringpoll.experiments.trial;

import dev.ringpoll.experiments.cli.Setting;
import dev.ringpoll.experiments.cli.Settings;
import dev.ringpoll.experiments.host.MachineTimes;
import dev.ringpoll.experiments.host.ProcessProbe;
import dev.ringpoll.experiments.host.SyscallCounter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Random reads of a file, in one pinned process. */
final class FilesTrial {
    private final Trial trial;
    private final Settings settings;
    private final CpuPlan cpus;
    private final ReaderProcess reader;
    private final Metrics metrics = new Metrics();
    private long requestsSeen;

    FilesTrial(Trial trial, Settings settings, CpuPlan cpus, Path file) throws IOException {
        this.trial = trial;
        this.settings = settings;
        this.cpus = cpus;
        this.reader = ReaderProcess.of(settings, file, trial.seed());
    }

    Measurement measure() throws IOException, TrialFailedException, InterruptedException {
        try (ChildProcess child = new ChildProcess(cpus.server(), reader.command())) {
            try {
                newRequests(child);
                Warmup warmup = new Warmup(trial, child.probe());
                boolean steady = warmup.settle(
                        length -> {
                            Thread.sleep(length);
                            return newRequests(child);
                        },
                        Steadiness::isSteady);
                metrics.putFlag("steady", steady);
                metrics.put("warmup_seconds", warmup.elapsedNanos() / 1e9);
                measureWindow(child);
                return metrics.toMeasurement(List.of());
            } catch (IOException e) {
                throw child.explain(e);
            }
        }
    }

    private long newRequests(ChildProcess child) throws IOException, InterruptedException {
        long before = requestsSeen;
        requestsSeen = Metrics.get(reader.counters(child), "requests");
        return requestsSeen - before;
    }

    private void measureWindow(ChildProcess child) throws IOException, TrialFailedException, InterruptedException {
        ProcessProbe process = child.probe();
        boolean tracing = settings.isOn(Setting.COUNT_SYSCALLS).orElse(false);
        try (SyscallCounter syscalls = tracing ? SyscallCounter.attach(process.pid()) : null) {
            Map<String, Long> before = reader.counters(child);
            Map<Path, Long> switches = process.contextSwitches();
            MachineTimes start = MachineTimes.of(cpus.all());
            Thread.sleep(trial.window());
            Map<String, Long> after = reader.counters(child);
            MachineTimes end = MachineTimes.of(cpus.all());
            long requests = change(before, after, "requests");
            if (requests == 0) {
                throw new IOException("no read completed in the window");
            }
            if (syscalls != null) {
                metrics.putRatio("syscalls_per_request", syscalls.finish(), requests);
            }
            metrics.putRatio("context_switches_per_request", process.contextSwitchesSince(switches), requests);
            long cpuNanos = change(before, after, "cpu_nanos");
            metrics.putThroughput(requests, change(before, after, "nanos"), cpuNanos);
            // A disk's completions run outside the process. The machine's coarse clock may fall below the exact one.
            metrics.put("machine_cpu_us", Math.max(cpuNanos, end.busyNanosSince(start)) / 1e3 / requests);
            metrics.put("steal_percent", end.stealPercentSince(start));
            metrics.putCounters(before, after, requests);
            new VariantProof(settings, after).checkBackend();
        }
        metrics.putCount("threads", process.threads());
        metrics.putCount("kernel_workers", process.kernelWorkers());
        metrics.putCount("rss_bytes", process.rssBytes());
    }

    private static long change(Map<String, Long> before, Map<String, Long> after, String name) {
        return Metrics.get(after, name) - Metrics.get(before, name);
    }
}
