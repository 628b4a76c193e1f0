package dev.ringpoll.experiments.subjects;

import dev.ringpoll.experiments.applications.Application;
import dev.ringpoll.experiments.applications.Postgres;
import dev.ringpoll.experiments.applications.Service;
import dev.ringpoll.experiments.applications.Tls;
import dev.ringpoll.experiments.host.ChildProcess;
import dev.ringpoll.experiments.load.LoadGenerator;
import dev.ringpoll.experiments.load.LoadSpec;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.experiments.model.Workload;
import dev.ringpoll.experiments.serve.Network;
import dev.ringpoll.experiments.serve.ServerRules;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.HdrHistogram.Histogram;
import org.apache.commons.io.file.PathUtils;

/**
 * A library in a pinned process. The other end, a database or a process of callers, runs on the generator's CPUs and is
 * the same for every contestant.
 */
@SuppressWarnings("NullAway.Init") // start sets the fields, before the first report.
final class ApplicationSubject extends SelfDrivenSubject {
    /** A library has several times as much code to compile as an echo loop. */
    private static final int WARMUP_FACTOR = 4;
    /** Below this share of its CPUs, the measured process was waiting for the other end. */
    private static final double SATURATED_PERCENT = 90;

    private final Application application;

    private ChildProcess measured;
    private ChildProcess callers;

    ApplicationSubject(Trial trial, TrialProcesses processes) throws IOException {
        super(trial.withMaxWarmup(trial.maxWarmup().multipliedBy(WARMUP_FACTOR)), processes);
        this.application = Application.of(settings);
    }

    static Settings checked(Settings settings) {
        ServerRules.checkBackend(settings);
        int connections = LoadSpec.of(settings).connections();
        int most = switch (Application.of(settings)) {
            case PGJDBC -> Postgres.MAX_CONNECTIONS;
            // Handshakes must fit in the time that a process has to start.
            case TLS -> 1000;
            case HTTPCORE, JEDIS -> 9000;
        };
        if (connections > most) {
            throw new IllegalArgumentException(
                    settings.text(Setting.APPLICATION) + " takes at most " + most + " --connections");
        }
        LoadGenerator.checkDescriptorLimit(connections);
        return settings;
    }

    @Override
    public String role() {
        return application.isClient() ? "client" : "server";
    }

    @Override
    ChildProcess start() throws IOException, InterruptedException {
        if (application.isClient()) {
            Service database = processes.own(application.startDatabase(cpus.generator()));
            measured = start("the client", cpus.server(), database.port(), database.passwordFile(), settings);
            callers = measured;
            return measured;
        }
        Path folder = Files.createTempDirectory("ringpoll-keys-").toAbsolutePath();
        processes.<Closeable>own(() -> PathUtils.deleteDirectory(folder));
        Path keys = application == Application.TLS ? Tls.makeKeys(folder) : folder;
        measured = start("the server", cpus.server(), 0, keys, settings);
        Settings load = settings.only(List.of(Setting.APPLICATION, Setting.CONNECTIONS, Setting.RATE))
                .withDefault(Setting.PROCESSORS, cpus.generator().size());
        callers = start(
                "the callers' process",
                cpus.generator(),
                ServerProcess.printedAddress(measured, Network.LOOPBACK).getPort(),
                keys,
                load);
        return measured;
    }

    @Override
    Map<String, Long> report() throws IOException, InterruptedException {
        return ControlChannel.counters(measured);
    }

    /** A caller that got a wrong answer has ended its process by now, so this call fails. */
    @Override
    Histogram takeLatency() throws IOException, InterruptedException {
        return ControlChannel.latency(callers);
    }

    @Override
    public Measurement finish(Metrics metrics) throws IOException, InterruptedException {
        double busyPercent =
                metrics.valueOf(role() + "_cpu_percent") / cpus.server().size();
        metrics.putFlag("generator_limited", !settings.has(Setting.RATE) && busyPercent < SATURATED_PERCENT);
        metrics.putFlag("shared_cpus", cpus.isShared());
        return super.finish(metrics);
    }

    private ChildProcess start(String role, List<Integer> on, int port, Path secret, Settings own) throws IOException {
        return processes.start(role, on, ChildMain.command(Workload.APPLICATION, own, port, secret, trial.seed()));
    }
}
