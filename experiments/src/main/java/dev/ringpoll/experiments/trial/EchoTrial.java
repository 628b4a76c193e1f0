package dev.ringpoll.experiments.trial;

import dev.ringpoll.experiments.cli.Addresses;
import dev.ringpoll.experiments.cli.Setting;
import dev.ringpoll.experiments.cli.Settings;
import dev.ringpoll.experiments.host.MachineTimes;
import dev.ringpoll.experiments.host.ProcessProbe;
import dev.ringpoll.experiments.host.SyscallCounter;
import dev.ringpoll.experiments.load.LoadGenerator;
import dev.ringpoll.experiments.load.LoadSpec;
import dev.ringpoll.experiments.load.Phase;
import dev.ringpoll.experiments.profile.CpuProfiler;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An echo server under load. The window opens and closes with nothing in flight, so clocks and counters are read while
 * the server is idle, and cover exactly the window's requests.
 */
final class EchoTrial {
    private static final Duration PATIENCE = Duration.ofSeconds(5);
    private static final Duration QUEUE_SAMPLING = Duration.ofMillis(20);
    private static final int PRIMING_IN_FLIGHT = 32;

    private static final int MAX_WINDOWS_SET_ASIDE = 3;

    /** The JIT shares the server's CPU. Given much more of a window than this, it would be the 99th percentile. */
    private static final double OPEN_LOOP_JIT_SHARE = 0.005;

    private final Trial trial;
    private final Settings settings;
    private final LoadSpec load;
    private final CpuPlan cpus;
    private final ServerProcess server;
    private final List<Measurement> setAside = new ArrayList<>();

    /** The current window's. */
    private Metrics metrics = new Metrics();

    private record Window(Phase phase, long jitNanos) {}

    EchoTrial(Trial trial, Settings settings, CpuPlan cpus, ServerProcess server) {
        this.trial = trial;
        this.settings = settings;
        this.load = LoadSpec.of(settings);
        this.cpus = cpus;
        this.server = server;
    }

    static LoadGenerator.Conditions conditions(Trial trial, Settings settings, CpuPlan cpus) {
        Duration patience = PATIENCE.plusMillis(settings.number(Setting.STALL_MS, 0));
        return new LoadGenerator.Conditions(cpus.generator(), !cpus.isShared(), patience, trial.seed());
    }

    Measurement measure() throws IOException, TrialFailedException, InterruptedException {
        boolean profiling = settings.isOn(Setting.PROFILE_CPU).orElse(false);
        List<String> command = profiling
                ? CpuProfiler.profilable(
                        server.command(), settings.isOn(Setting.FRAME_POINTERS).orElse(false))
                : server.command();
        try (ChildProcess child = new ChildProcess(cpus.server(), command);
                CpuProfiler profiler = profiling ? new CpuProfiler(child.probe().pid()) : null) {
            try {
                InetSocketAddress address = Addresses.parse(child.await(ServerProcess.LISTENING));
                // The first report loads classes and wakes the JIT, which must happen before the warm-up.
                server.counters(child);
                try (LoadGenerator generator =
                        LoadGenerator.connect(address, load, conditions(trial, settings, cpus))) {
                    Phase window = warmAndMeasure(child, generator, profiler);
                    measureMemory(child, generator, address.getPort());
                    Measurement measurement = metrics.toMeasurement(window.latencyIntervals());
                    if (profiler == null) {
                        return measurement.after(setAside);
                    }
                    // A JVM writes the names of its compiled methods as it exits.
                    if (!child.endsWellWithoutInput()) {
                        throw new IOException("the server did not exit in good order, so its frames have no names");
                    }
                    return measurement.with(profiler.stacks());
                }
            } catch (IOException e) {
                throw child.explain(e);
            }
        }
    }

    private boolean warm(Warmup warmup, LoadGenerator generator) throws IOException, InterruptedException {
        if (load.isOpenLoop()) {
            // An open loop both batches and sleeps between requests, so the compiler must see both.
            int inFlight = Math.min(PRIMING_IN_FLIGHT, load.active() * load.depth());
            warmup.prime(
                    length -> generator.flood(inFlight, length.dividedBy(2)).requests()
                            + generator.flood(1, length.dividedBy(2)).requests());
        }
        // Stalls and bursts make slices unequal however warm the server is.
        boolean uneven = settings.has(Setting.STALL) || load.burst() > 1;
        return warmup.settle(
                length -> generator.run(length).requests(), uneven ? Steadiness::isJitQuiet : Steadiness::isSteady);
    }

    private Phase warmAndMeasure(ChildProcess child, LoadGenerator generator, @Nullable CpuProfiler profiler)
            throws IOException, TrialFailedException, InterruptedException {
        Warmup warmup = new Warmup(trial, child.probe());
        boolean steady = warm(warmup, generator);
        long warmupNanos = warmup.elapsedNanos();
        while (true) {
            metrics.put("warmup_seconds", warmupNanos / 1e9);
            Window window = measureCounted(child, generator, profiler, warmup, steady);
            Phase phase = window.phase();
            boolean compiling = load.isOpenLoop() && window.jitNanos() > OPEN_LOOP_JIT_SHARE * phase.nanos();
            Measurement taken = metrics.toMeasurement(phase.latencyIntervals());
            // Another window on the warm server costs a third of a new trial. A profiler records only once.
            boolean stolen = taken.stealPercent() > Measurement.STEAL_LIMIT_PERCENT;
            if (!(stolen || compiling) || setAside.size() == MAX_WINDOWS_SET_ASIDE || profiler != null) {
                return phase;
            }
            setAside.add(taken);
            metrics = new Metrics();
            if (stolen) {
                new StealWatch().spreadCpus();
            }
        }
    }

    private Window measureCounted(
            ChildProcess child, LoadGenerator generator, @Nullable CpuProfiler profiler, Warmup warmup, boolean steady)
            throws IOException, TrialFailedException, InterruptedException {
        ProcessProbe process = child.probe();
        boolean tracing = settings.isOn(Setting.COUNT_SYSCALLS).orElse(false);
        Map<String, Long> before = server.counters(child);
        Window window;
        try (SyscallCounter syscalls = tracing ? SyscallCounter.attach(process.pid()) : null) {
            if (profiler != null) {
                profiler.start(cpus.generator());
            }
            window = measureWindow(process, generator, warmup, steady);
            if (profiler != null) {
                profiler.stop();
            }
            if (syscalls != null) {
                metrics.putRatio(
                        "syscalls_per_request",
                        syscalls.finish(),
                        window.phase().requests());
            }
        }
        Map<String, Long> after = server.counters(child);
        new VariantProof(settings, after).checkEcho();
        metrics.putCounters(before, after, window.phase().requests());
        metrics.putLatency(window.phase().latency(), window.phase().lag());
        metrics.putFlag("shared_cpus", cpus.isShared());
        metrics.putThreads(process);
        return window;
    }

    private Window measureWindow(ProcessProbe process, LoadGenerator generator, Warmup warmup, boolean steady)
            throws IOException, InterruptedException {
        Map<Path, Long> switches = process.contextSwitches();
        MachineTimes machine = MachineTimes.of(cpus.all());
        long startJitNanos = warmup.jitNanos();
        long startCpuNanos = process.cpuNanos();
        Phase window = generator.run(trial.window());
        long cpuNanos = process.cpuNanos() - startCpuNanos;
        long jitNanos = warmup.jitNanos() - startJitNanos;
        metrics.put("steal_percent", MachineTimes.of(cpus.all()).stealPercentSince(machine));
        if (window.requests() == 0) {
            throw new IOException("no request fell due in the window; raise the rate or lower the burst");
        }
        metrics.putRatio("context_switches_per_request", process.contextSwitchesSince(switches), window.requests());
        metrics.putThroughput(window.requests(), window.nanos(), cpuNanos);
        // On loopback the network stack runs inside the two processes' calls, so together they are the machine.
        metrics.put("machine_cpu_us", (cpuNanos + window.workNanos()) / 1e3 / window.requests());
        metrics.put("generator_busy_percent", window.busyPercent());
        double serverBusyPercent =
                100.0 * cpuNanos / window.nanos() / cpus.server().size();
        metrics.putFlag("generator_limited", window.isGeneratorLimited(serverBusyPercent));
        metrics.putSteadiness(steady, jitNanos, cpuNanos);
        return new Window(window, jitNanos);
    }

    private void measureMemory(ChildProcess child, LoadGenerator generator, int port)
            throws IOException, InterruptedException {
        metrics.putCount("rss_bytes", child.probe().rssBytes());
        // Queues are empty between phases, and listing them takes the sockets' locks, so they get a phase of their own.
        LoadGenerator.Pending sampled = generator.begin(QUEUE_SAMPLING);
        Thread.sleep(QUEUE_SAMPLING.dividedBy(2));
        metrics.putCount("socket_queue_bytes", child.probe().socketQueueBytes(port));
        sampled.await();
        metrics.putMemory(server.memory(child));
    }
}
