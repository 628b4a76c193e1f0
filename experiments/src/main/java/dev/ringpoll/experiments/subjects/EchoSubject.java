package dev.ringpoll.experiments.subjects;

import dev.ringpoll.experiments.host.ChildProcess;
import dev.ringpoll.experiments.host.ProcessProbe;
import dev.ringpoll.experiments.load.LoadGenerator;
import dev.ringpoll.experiments.load.LoadSpec;
import dev.ringpoll.experiments.load.Phase;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.profile.CpuProfiler;
import dev.ringpoll.experiments.serve.ServerRules;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An echo server under load. A window opens and closes with nothing in flight, so clocks are read while the server is
 * idle, and cover exactly the window's requests.
 */
@SuppressWarnings("NullAway.Init") // warm sets the fields, and a round calls it first.
final class EchoSubject extends ProcessSubject implements Subject.Windowed {
    private static final Duration QUEUE_SAMPLING = Duration.ofMillis(20);
    private static final Duration LEAD_IN = Duration.ofMillis(8);
    /** A closed loop starts and ends with all its requests at once, which must be a small part of the window. */
    private static final int FEWEST_ROUND_TRIPS_A_WINDOW = 8;

    private static final int FEWEST_BURSTS_A_WINDOW = 25;
    private static final int FEWEST_STALLS_A_WINDOW = 4;
    private static final int PRIMING_IN_FLIGHT = 32;
    /** Of the longest warm-up: when short connections end, and then those that are thrown away. */
    private static final double CHURN_SHARE = 0.45;

    private static final double REHEARSAL_SHARE = 0.9;

    private final LoadSpec load;
    private final ServerProcess server;

    private ChildProcess child;
    private InetSocketAddress address;
    private ProcessProbe processes;
    private Warmup warmup;
    private LoadGenerator generator;
    private Tally tally;
    private @Nullable CpuProfiler profiler;

    private long warmupNanos;
    private double warmRate;
    private long requests;

    EchoSubject(Trial trial, Children children) throws IOException {
        super(trial, children);
        this.load = LoadSpec.of(settings);
        this.server = ServerProcess.of(settings);
    }

    /**
     * A thread that began before the JIT was done keeps interpreted frames, and stays dearer to park. So a JVM is
     * warmed on connections that are dropped: short ones, which get a thread's whole stack compiled, and then ones with
     * the trial's own load, which takes other branches.
     */
    @Override
    public void warm() throws IOException, InterruptedException {
        boolean profiling = settings.isOn(Setting.PROFILE_CPU);
        boolean framePointers = settings.isOn(Setting.FRAME_POINTERS);
        child = children.start(
                "the server",
                cpus.server(),
                profiling ? CpuProfiler.profilable(server.command(), framePointers) : server.command());
        address = ServerProcess.awaitAddress(child);
        // The first report loads classes and wakes the JIT, which must happen before the warm-up.
        server.counters(child);
        warmup = new Warmup(trial, child.probe());
        if (warmup.hasJit() && !settings.isOn(Setting.COLD_THREADS)) {
            try (LoadGenerator churn = trial.connect(address, cpus, LoadSpec.onShortConnections(settings))) {
                warmup.compile(length -> churn.run(length).requests(), CHURN_SHARE);
            }
            try (LoadGenerator rehearsal = trial.connect(address, cpus, load)) {
                warmup.compile(length -> rehearse(rehearsal, length), REHEARSAL_SHARE);
            }
        }
        generator = children.own(trial.connect(address, cpus, load));
        // Stalls and bursts make slices unequal however warm the server is.
        boolean uneven = settings.has(Setting.STALL) || load.burst() > 1;
        warmup.settle(this::drive, uneven ? Steadiness::isJitQuiet : Steadiness::isSteady);
        warmupNanos = warmup.elapsedNanos();

        processes = child.probe();
        tally = new Tally(this, processes, () -> server.counters(child));
        if (profiling) {
            profiler = children.own(new CpuProfiler(processes.pid(), cpus.generator()));
        }
    }

    @Override
    public Duration shortestWindow() {
        long stallMillis = settings.has(Setting.STALL) ? ServerRules.stallPeriodMillis(settings) : 0;
        double seconds = load.isOpenLoop()
                ? FEWEST_BURSTS_A_WINDOW * load.burst() / load.rate()
                : FEWEST_ROUND_TRIPS_A_WINDOW * (double) load.active() * load.depth() / Math.max(1, warmRate);
        return Collections.max(
                List.of(USUAL_WINDOW, Duration.ofMillis(FEWEST_STALLS_A_WINDOW * stallMillis), Duration.ofNanos((long)
                        (1e9 * seconds))));
    }

    @Override
    public Window measure(Duration length) throws IOException, InterruptedException {
        requests += generator.run(LEAD_IN).requests();
        long startJitNanos = warmup.jitNanos();
        long startCpuNanos = processes.cpuNanos();
        Phase phase = generator.run(length);
        long cpuNanos = processes.cpuNanos() - startCpuNanos;
        long jitNanos = warmup.jitNanos() - startJitNanos;

        requests += phase.requests();
        long bothEndsNanos = cpuNanos + phase.chargedNanos();
        return new Window(phase.requests(), phase.nanos(), cpuNanos, bothEndsNanos, jitNanos, phase.latency(), phase);
    }

    @Override
    public Measurement finish(Metrics metrics) throws IOException, InterruptedException {
        if (profiler != null) {
            profiler.stop();
        }
        Map<String, Long> counters = server.counters(child);
        tally.finish(counters, requests, metrics);
        if (server.reportsOnItself()) {
            new VariantProof(settings, counters).checkEcho();
        }
        metrics.put("warmup_seconds", warmupNanos / 1e9);
        metrics.putGeneratorLimited(cpus.server().size());
        metrics.putFlag("shared_cpus", cpus.isShared());

        // Queues are empty between phases, and listing them takes the sockets' locks, so they get a phase of their own.
        LoadGenerator.Pending sampled = generator.begin(QUEUE_SAMPLING);
        Thread.sleep(QUEUE_SAMPLING.dividedBy(2));
        metrics.putCount("socket_queue_bytes", child.probe().socketQueueBytes(address.getPort()));
        sampled.await();
        metrics.putMemory(server.memory(child));
        if (profiler == null) {
            return metrics.toMeasurement();
        }
        // A JVM writes the names of its compiled methods as it exits.
        child.finish();
        return metrics.toMeasurement().with(profiler.stacks());
    }

    private long drive(Duration length) throws IOException, InterruptedException {
        Phase phase = generator.run(length);
        warmRate = phase.requestsPerSecond();
        return phase.requests();
    }

    /** An open loop may be too slow to get code compiled. It both batches and sleeps, so the compiler must see both. */
    private long rehearse(LoadGenerator rehearsal, Duration length) throws IOException, InterruptedException {
        if (!load.isOpenLoop()) {
            return rehearsal.run(length).requests();
        }
        Duration third = length.dividedBy(3);
        int inFlight = Math.min(PRIMING_IN_FLIGHT, load.active() * load.depth());
        return rehearsal.flood(inFlight, third).requests()
                + rehearsal.flood(1, third).requests()
                + rehearsal.run(third).requests();
    }
}
