package dev.ringpoll.experiments.trial;

import dev.ringpoll.experiments.applications.Application;
import dev.ringpoll.experiments.applications.Postgres;
import dev.ringpoll.experiments.applications.Redis;
import dev.ringpoll.experiments.applications.Service;
import dev.ringpoll.experiments.applications.Tls;
import dev.ringpoll.experiments.cli.Addresses;
import dev.ringpoll.experiments.cli.Setting;
import dev.ringpoll.experiments.cli.Settings;
import dev.ringpoll.experiments.host.MachineTimes;
import dev.ringpoll.experiments.load.LoadGenerator;
import dev.ringpoll.experiments.serve.ServerRules;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.HdrHistogram.Histogram;
import org.apache.commons.io.file.PathUtils;

/**
 * A library in a pinned process. The other end, a database or a process of callers, runs on the generator's CPUs and is
 * the same for every contestant.
 */
final class ApplicationTrial {
    /** A library has several times as much code to compile as an echo loop. */
    private static final int WARMUP_FACTOR = 4;

    /** Below this share of its CPUs, the measured process was waiting for the other end. */
    private static final double SATURATED_PERCENT = 90;

    private final Trial trial;
    private final Settings settings;
    private final Application application;
    private final CpuPlan cpus;
    private final Metrics metrics = new Metrics();
    private long requestsSeen;

    ApplicationTrial(Trial trial, Settings settings, CpuPlan cpus) {
        this.trial = new Trial(
                trial.workload(),
                trial.settings(),
                trial.minWarmup(),
                trial.maxWarmup().multipliedBy(WARMUP_FACTOR),
                trial.window(),
                trial.seed());
        this.settings = settings;
        this.application = applicationOf(settings);
        this.cpus = cpus;
    }

    static Application applicationOf(Settings settings) {
        return settings.choice(Setting.APPLICATION, Application.class)
                .orElseThrow(() -> new IllegalArgumentException("an application trial needs the setting application"));
    }

    static Settings checked(Settings settings) {
        ServerRules.checkBackend(settings);
        int connections = settings.number(Setting.CONNECTIONS, 64);
        int most = switch (applicationOf(settings)) {
            case PGJDBC -> Postgres.MAX_CONNECTIONS;
            // Handshakes must fit in the time that a process has to start.
            case TLS -> 1000;
            case HTTPCORE, JEDIS -> 9000;
        };
        if (connections > most) {
            throw new IllegalArgumentException(
                    settings.text(Setting.APPLICATION, "") + " takes at most " + most + " --connections");
        }
        LoadGenerator.checkDescriptorLimit(connections);
        return settings;
    }

    Measurement measure() throws IOException, TrialFailedException, InterruptedException {
        return application.isClient() ? measureClient() : measureServer();
    }

    private Measurement measureClient() throws IOException, TrialFailedException, InterruptedException {
        try (Service database = application == Application.JEDIS
                        ? Redis.start(cpus.generator())
                        : Postgres.start(cpus.generator());
                ChildProcess client = start(cpus.server(), database.port(), database.passwordFile(), settings)) {
            try {
                return warmAndMeasure(client, client);
            } catch (IOException e) {
                throw client.explain(e);
            }
        }
    }

    private Measurement measureServer() throws IOException, TrialFailedException, InterruptedException {
        Path folder = Files.createTempDirectory("ringpoll-keys-").toAbsolutePath();
        try (Closeable _ = () -> PathUtils.deleteDirectory(folder)) {
            Path keys = application == Application.TLS ? Tls.makeKeys(folder) : folder;
            try (ChildProcess server = start(cpus.server(), 0, keys, settings)) {
                try {
                    return load(server, keys);
                } catch (IOException e) {
                    throw server.explain(e);
                }
            }
        }
    }

    private Measurement load(ChildProcess server, Path keys)
            throws IOException, TrialFailedException, InterruptedException {
        int port = Addresses.parse(server.await(ServerProcess.LISTENING)).getPort();
        Settings load = settings.only(List.of(Setting.APPLICATION, Setting.CONNECTIONS, Setting.RATE))
                .withDefault(Setting.PROCESSORS, cpus.generator().size());
        try (ChildProcess callers = start(cpus.generator(), port, keys, load)) {
            try {
                return warmAndMeasure(server, callers);
            } catch (IOException e) {
                throw new IOException(
                        "its callers failed: " + callers.explain(e).getMessage(), e);
            }
        }
    }

    private ChildProcess start(List<Integer> on, int port, Path secret, Settings own) throws IOException {
        List<String> arguments =
                new ArrayList<>(List.of(Integer.toString(port), secret.toString(), Long.toString(trial.seed())));
        arguments.addAll(own.toArguments());
        return new ChildProcess(on, Jvm.command(ApplicationChild.class, 0, arguments));
    }

    private Measurement warmAndMeasure(ChildProcess measured, ChildProcess callers)
            throws IOException, TrialFailedException, InterruptedException {
        // These wait until everyone is connected, and load the classes that the window's reports need.
        ControlChannel.latency(callers);
        newRequests(measured);
        Warmup warmup = new Warmup(trial, measured.probe());
        boolean steady = warmup.settle(
                length -> {
                    Thread.sleep(length);
                    return newRequests(measured);
                },
                Steadiness::isSteady);
        metrics.put("warmup_seconds", warmup.elapsedNanos() / 1e9);

        boolean openLoop = settings.has(Setting.RATE);
        if (openLoop) {
            ControlChannel.latency(callers);
        }
        long startJitNanos = warmup.jitNanos();
        Map<String, Long> before = ControlChannel.counters(measured);
        MachineTimes start = MachineTimes.of(cpus.all());
        Thread.sleep(trial.window());
        Map<String, Long> after = ControlChannel.counters(measured);
        MachineTimes end = MachineTimes.of(cpus.all());
        long jitNanos = warmup.jitNanos() - startJitNanos;
        // Callers that met a wrong answer are dead by now, and fail this.
        Histogram latency = ControlChannel.latency(callers);

        long requests = change(before, after, "requests");
        long cpuNanos = change(before, after, "cpu_nanos");
        long nanos = change(before, after, "nanos");
        if (requests == 0) {
            throw new IOException("no operation completed in the window");
        }
        new VariantProof(settings, after).checkBackend();
        String side = application.isClient() ? "client" : "server";
        double busyPercent = 100.0 * cpuNanos / nanos;
        metrics.putCount("requests", requests);
        metrics.put("seconds", nanos / 1e9);
        metrics.put("requests_per_s", requests * 1e9 / nanos);
        metrics.put(side + "_cpu_us", cpuNanos / 1e3 / requests);
        metrics.put(side + "_cpu_percent", busyPercent);
        metrics.put("machine_cpu_us", Math.max(cpuNanos, end.busyNanosSince(start)) / 1e3 / requests);
        metrics.put("steal_percent", end.stealPercentSince(start));
        metrics.putRatio("jit_cpu_percent", 100 * jitNanos, cpuNanos);
        metrics.putFlag("steady", steady && jitNanos <= Steadiness.QUIET_JIT_SHARE * cpuNanos);
        metrics.putFlag(
                "generator_limited",
                !openLoop && busyPercent < SATURATED_PERCENT * cpus.server().size());
        metrics.putFlag("shared_cpus", cpus.isShared());
        metrics.putCounters(before, after, requests);
        metrics.putLatency(latency);
        metrics.putCount("threads", measured.probe().threads());
        metrics.putCount("rss_bytes", measured.probe().rssBytes());
        return metrics.toMeasurement(openLoop ? List.of(latency) : List.of());
    }

    private long newRequests(ChildProcess child) throws IOException, InterruptedException {
        long before = requestsSeen;
        requestsSeen = Metrics.get(ControlChannel.counters(child), "requests");
        return requestsSeen - before;
    }

    private static long change(Map<String, Long> before, Map<String, Long> after, String name) {
        return Metrics.get(after, name) - Metrics.get(before, name);
    }
}
