package dev.ringpoll.experiments.subjects;

import dev.ringpoll.experiments.applications.Application;
import dev.ringpoll.experiments.host.ChildProcess;
import dev.ringpoll.experiments.host.MachineTimes;
import dev.ringpoll.experiments.host.ProcessProbe;
import dev.ringpoll.experiments.load.Load;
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
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/**
 * An echo or HTTP server under load. A window opens and closes with nothing in flight, so clocks are read while the server is
 * idle, and cover exactly the window's requests.
 */
@SuppressWarnings("NullAway.Init") // warm sets the fields, and a round calls it first.
final class ServerSubject extends ProcessSubject implements Subject.Windowed {
    private static final Duration QUEUE_SAMPLING = Duration.ofMillis(20);
    private static final Duration LEAD_IN = Duration.ofMillis(8);
    /** A closed loop starts and ends with all its requests at once, which must be a small part of the window. */
    private static final int MIN_ROUND_TRIPS_PER_WINDOW = 8;

    private static final int MIN_BURSTS_PER_WINDOW = 25;
    private static final int MIN_STALLS_PER_WINDOW = 4;
    /** A service's requests are slower, and one with many threads takes longer to reach a steady rate after a stop. */
    private static final int HTTP_WINDOW_FACTOR = 4;

    private static final int WARMUP_IN_FLIGHT = 32;
    /** When the first two phases of the warm-up end at the latest, as shares of the longest warm-up. */
    private static final double SHORT_CONNECTIONS_END_SHARE = 0.45;

    private static final double WARMUP_CONNECTIONS_END_SHARE = 0.9;

    private final LoadSpec load;
    private final ServerProcess server;

    private ChildProcess child;
    private InetSocketAddress address;
    private ProcessProbe probe;
    private Warmup warmup;
    private Load generator;
    private CounterBaseline baseline;
    private @Nullable CpuProfiler profiler;

    private long warmupNanos;
    private double warmRate;
    private long requests;
    private boolean settled;
    private ErrorBudget errors = new ErrorBudget();

    ServerSubject(Trial trial, TrialProcesses processes) throws IOException {
        super(trial, processes);
        this.load = LoadSpec.of(settings);
        this.server = ServerProcess.of(settings, trial.site().address());
    }

    @Override
    public void warm() throws IOException, InterruptedException {
        boolean profiling = settings.isOn(Setting.PROFILE_CPU);
        boolean framePointers = settings.isOn(Setting.FRAME_POINTERS);
        List<String> program = withDatabase(server.program());
        if (profiling) {
            program = CpuProfiler.withProfilingFlags(program, framePointers);
        }
        child = processes.start(
                "the server", cpus.server(), server.running(program).command());
        address = server.awaitAddress(child);
        // The first report loads classes and wakes the JIT, which must happen before the warm-up.
        server.counters(child);
        warmup = new Warmup(trial, child.probe());
        if (warmup.hasJit()) {
            compileOnDroppedConnections();
        }
        generator = processes.own(trial.connect(address, cpus, load));
        // A service has had its one request at a time, and may be too slow to serve so many more.
        if (load.isOpenLoop() && !load.isHttp() && warmup.isTooLightToCompile(load.rate())) {
            warmup.recompile(length -> generator.runClosedLoop(1, length).requests());
        }
        // With stalls or bursts, the cost varies between slices however warm the server is.
        boolean uneven = settings.has(Setting.STALL) || load.burst() > 1;
        settled = warmup.settle(this::drive, uneven ? SteadyStateDetector::isJitQuiet : SteadyStateDetector::isSteady);
        warmupNanos = warmup.elapsedNanos();
        // What went well in the warm-up must not pay for errors in the windows.
        errors = new ErrorBudget();

        probe = child.probe();
        baseline = new CounterBaseline(this, probe, () -> server.counters(child));
        if (profiling) {
            profiler = processes.own(new CpuProfiler(probe.pid(), cpus.generator()));
        }
    }

    @Override
    public Duration shortestWindow() {
        long stallMillis = settings.has(Setting.STALL) ? ServerRules.stallPeriodMillis(settings) : 0;
        double seconds = load.isOpenLoop()
                ? MIN_BURSTS_PER_WINDOW * load.burst() / load.rate()
                : MIN_ROUND_TRIPS_PER_WINDOW * (double) load.active() * load.depth() / Math.max(1, warmRate);
        return Collections.max(List.of(
                scaled(USUAL_WINDOW), Duration.ofMillis(MIN_STALLS_PER_WINDOW * stallMillis), Duration.ofNanos((long)
                        (1e9 * seconds))));
    }

    @Override
    public Window measure(Duration length) throws IOException, InterruptedException {
        Thread.sleep(settings.number(Setting.REST_MS));
        requests += errors.charge(generator.run(scaled(LEAD_IN))).requests();
        long startJitNanos = warmup.jitNanos();
        long startCpuNanos = probe.cpuNanos();
        MachineTimes start = MachineTimes.of(cpus.server());
        Phase phase = errors.charge(generator.run(length));
        long busyNanos = MachineTimes.of(cpus.server()).busyNanosSince(start);
        long cpuNanos = probe.cpuNanos() - startCpuNanos;
        long jitNanos = warmup.jitNanos() - startJitNanos;

        requests += phase.requests();
        long bothEndsNanos = cpuNanos + phase.costNanos();
        return new Window(
                phase.requests(), phase.nanos(), cpuNanos, busyNanos, bothEndsNanos, jitNanos, phase.latency(), phase);
    }

    @Override
    public Measurement finish(Metrics metrics) throws IOException, InterruptedException {
        if (profiler != null) {
            profiler.stop();
        }
        Map<String, Long> counters = server.counters(child);
        baseline.finish(counters, requests, metrics);
        if (server.reportsOnItself()) {
            new VariantCheck(settings, counters).checkEcho();
        }
        metrics.put("warmup_seconds", warmupNanos / 1e9);
        if (load.isHttp()) {
            metrics.putCount("failed_requests", errors.spent());
            metrics.putFlag("steady", settled && metrics.valueOf("steady") > 0);
        }
        metrics.putGeneratorLimited(cpus.server().size());
        metrics.putFlag("shared_cpus", trial.sharesCpus(cpus));
        metrics.putCount("socket_queue_bytes", sampleSocketQueues());
        metrics.putMemory(server.memory(child));
        if (profiler == null) {
            return metrics.toMeasurement();
        }
        // A JVM writes the names of its compiled methods as it exits.
        child.finish();
        return metrics.toMeasurement().with(profiler.stacks());
    }

    /** A sample service's database shares the generator's CPUs. */
    private List<String> withDatabase(List<String> program) throws IOException, InterruptedException {
        Optional<Application> client =
                settings.has(Setting.SERVICE) ? new SampleService(settings).databaseClient() : Optional.empty();
        return client.isEmpty()
                ? program
                : SampleService.withDatabase(program, processes.own(client.get().startDatabase(cpus.generator())));
    }

    /**
     * A thread that began before the JIT was done keeps interpreted frames, and stays more expensive to park. So a JVM
     * is warmed on connections that are dropped: short ones, which get a thread's whole stack compiled, and then ones
     * with the trial's own load, which takes other branches.
     */
    private void compileOnDroppedConnections() throws IOException, InterruptedException {
        try (Load brief = trial.connect(address, cpus, LoadSpec.onShortConnections(settings))) {
            warmup.compile(
                    length -> errors.charge(load.isHttp() ? brief.runClosedLoop(1, length) : brief.run(length))
                            .requests(),
                    SHORT_CONNECTIONS_END_SHARE);
        }
        // A stop interrupts a server's wait. Code that was compiled without that case would be thrown away at the
        // first window.
        child.pause();
        child.resume();
        try (Load warmupGenerator = trial.connect(address, cpus, load)) {
            warmup.compile(length -> runWarmupLoad(warmupGenerator, length), WARMUP_CONNECTIONS_END_SHARE);
        }
    }

    /** Socket queues are empty between phases, and listing them locks the sockets, so they get their own phase. */
    private long sampleSocketQueues() throws IOException, InterruptedException {
        var sample = new FutureTask<>(() -> {
            Thread.sleep(QUEUE_SAMPLING.dividedBy(2));
            return probe.socketQueueBytes(address.getPort());
        });
        Thread.ofPlatform().daemon().start(sample);
        generator.run(QUEUE_SAMPLING);
        try {
            return sample.get();
        } catch (ExecutionException e) {
            throw new IOException("cannot list the server's sockets", e);
        }
    }

    private Duration scaled(Duration forEcho) {
        return forEcho.multipliedBy(load.isHttp() ? HTTP_WINDOW_FACTOR : 1);
    }

    private long drive(Duration length) throws IOException, InterruptedException {
        Phase phase = errors.charge(generator.run(length));
        warmRate = phase.requestsPerSecond();
        return phase.requests();
    }

    /**
     * An open loop may send too few requests to get code compiled. Under it the server both handles batches and sleeps,
     * so closed loops with many requests and with one show the compiler both paths. A service also needs the one, since
     * with a thread for each of many requests its JIT would get next to no CPU.
     */
    private long runWarmupLoad(Load warmupGenerator, Duration length) throws IOException, InterruptedException {
        if (!load.isOpenLoop() && !load.isHttp()) {
            return warmupGenerator.run(length).requests();
        }
        Duration third = length.dividedBy(3);
        int inFlight = Math.min(WARMUP_IN_FLIGHT, load.active() * load.depth());
        return warmupGenerator.runClosedLoop(inFlight, third).requests()
                + warmupGenerator.runClosedLoop(1, third).requests()
                + warmupGenerator.run(third).requests();
    }
}
