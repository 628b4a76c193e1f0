package dev.ringpoll.experiments.cli;

import dev.ringpoll.experiments.catalog.Comparisons;
import dev.ringpoll.experiments.host.Kernel;
import dev.ringpoll.experiments.host.ProcessProbe;
import dev.ringpoll.experiments.load.LoadGenerator;
import dev.ringpoll.experiments.load.LoadSpec;
import dev.ringpoll.experiments.load.Phase;
import dev.ringpoll.experiments.measure.Slot;
import dev.ringpoll.experiments.model.Addresses;
import dev.ringpoll.experiments.model.Experiment;
import dev.ringpoll.experiments.model.Profile;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.experiments.model.Times;
import dev.ringpoll.experiments.results.Environment;
import dev.ringpoll.experiments.results.Manifest;
import dev.ringpoll.experiments.results.ResultFolder;
import dev.ringpoll.experiments.serve.StatsPort;
import dev.ringpoll.experiments.subjects.RemoteTrial;
import dev.ringpoll.experiments.view.FolderView;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.HdrHistogram.Histogram;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(
        name = "load",
        description = "Send checked traffic to an echo or HTTP server, and print what it achieved.",
        modelTransformer = SettingFlags.class,
        abbreviateSynopsis = true,
        sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class LoadCommand extends Subcommand {
    private static final Duration LONGEST = Duration.ofHours(1);

    @Option(
            names = "--target",
            required = true,
            paramLabel = "HOST:PORT",
            description = "The server. A port alone is one of 127.0.0.1.")
    String target;

    @Option(names = "--duration", paramLabel = "TIME", description = "How long to measure, up to 1h (default: 5s).")
    String duration = "5s";

    @Option(names = "--warmup", paramLabel = "TIME", description = "Load before the measurement (default: 1s).")
    String warmup = "1s";

    @Option(names = "--timeout", paramLabel = "TIME", description = "Give up on a silent server (default: 5s).")
    String timeout = "5s";

    @Option(
            names = "--threads",
            paramLabel = "N",
            description = "Generator threads, each pinned to one of the last CPUs (default: half of the CPUs).")
    int threads;

    @Option(names = "--seed", paramLabel = "N", description = "Seeds payloads and arrival times (default: 1).")
    long seed = 1;

    @Option(
            names = "--repetitions",
            paramLabel = "N",
            description = "How many times to measure, up to 100 (default: 1).")
    int repetitions = 1;

    @Option(
            names = "--stats-port",
            paramLabel = "N",
            description = "The server's --stats-port, to get its CPU per request.")
    int statsPort;

    @Option(names = "--pid", paramLabel = "N", description = "A server on this machine, to get its CPU per request.")
    @Nullable
    Long pid;

    @Option(names = "--out", paramLabel = "DIR", description = "Also write a result folder, which `report` reads.")
    @Nullable
    Path out;

    @Option(
            names = "--label",
            paramLabel = "NAME",
            description = "The server's name in the results (default: ${DEFAULT-VALUE}).")
    String label = "server";

    @Override
    public Integer call() throws IOException, InterruptedException {
        Settings settings = SettingFlags.given(spec);
        LoadSpec load = LoadSpec.of(settings);
        Overrides.checkRepetitions(repetitions);
        InetSocketAddress address = Addresses.parse(target.strip().replaceFirst("^:?(?=\\d+$)", "127.0.0.1:"));
        Duration window = Times.parse("--duration", duration, Duration.ofMillis(1), LONGEST);
        Duration warming = Times.parse("--warmup", warmup, Duration.ZERO, LONGEST);
        Duration replyTimeout = Times.parse("--timeout", timeout, Duration.ofMillis(100), LONGEST);
        Experiment experiment = Comparisons.ofLoad(label.strip(), settings, repetitions);
        // The server's steal time cannot be seen from here, so it has no limit.
        Manifest manifest = Manifest.starting(
                ("ringpoll load " + settings).strip(),
                Profile.QUICK,
                seed,
                100,
                List.of(Manifest.Entry.of(experiment, Environment.current())));
        IOSupplier<Map<String, Long>> server = totals(address);

        // The first answer loads classes in the server, which must not fall into a measurement.
        server.get();
        long failed = 0;
        // The folder comes after the connections, so that a mistyped target leaves nothing behind.
        try (LoadGenerator generator = LoadGenerator.connect(
                        address,
                        load,
                        new LoadGenerator.Conditions(
                                cpus(), cpus().size() < Kernel.allowedCpus().size(), replyTimeout, seed));
                ResultFolder folder = out == null ? null : ResultFolder.create(out, manifest)) {
            if (warming.isPositive()) {
                generator.run(warming);
            }
            for (List<Slot> round : Slot.rounds(experiment, seed)) {
                RemoteTrial trial = RemoteTrial.run(generator, window, server);
                print(load, trial);
                failed += trial.window().errors().count();
                if (folder != null) {
                    round.getFirst().store(folder, settings, trial.measurement(), "");
                }
            }
            if (folder != null) {
                Campaign.writeReport(FolderView.of(folder.results()), out());
            }
        }
        return failed == 0 ? ExitCode.OK : ExitCode.SOFTWARE;
    }

    private IOSupplier<Map<String, Long>> totals(InetSocketAddress server) {
        if (pid != null && statsPort != 0) {
            throw new IllegalArgumentException("--pid and --stats-port both give the server's CPU; give one");
        }
        if (pid != null) {
            ProcessHandle process = ProcessHandle.of(pid)
                    .orElseThrow(() -> new IllegalArgumentException("--pid: there is no process " + pid));
            return () -> Map.of(StatsPort.CPU_NANOS, ProcessProbe.of(process).cpuNanos());
        }
        if (statsPort == 0) {
            return Map::of;
        }
        InetSocketAddress stats = Addresses.resolve(server.getAddress().getHostAddress(), statsPort);
        return () -> StatsPort.ask(stats);
    }

    private List<Integer> cpus() throws IOException {
        List<Integer> allowed = Kernel.allowedCpus();
        boolean given = spec.commandLine().getParseResult().hasMatchedOption("--threads");
        int count = given ? threads : Math.max(1, allowed.size() / 2);
        if (count < 1 || count > allowed.size()) {
            throw new IllegalArgumentException("--threads: use 1 to " + allowed.size() + ", the number of CPUs");
        }
        return allowed.subList(allowed.size() - count, allowed.size());
    }

    private void print(LoadSpec load, RemoteTrial trial) {
        Phase phase = trial.window();
        String where = load.active() + " of " + load.connections() + " connections";
        say(
                "requests    %d sent and answered in %.2f s on %s; %s",
                phase.requests(),
                phase.nanos() / 1e9,
                where,
                load.isHttp() ? "each as expected" : "every byte matched");
        if (phase.errors().count() > 0) {
            say("errors      %s", phase.errors().describe(phase.requests()));
        }
        say("throughput  %.0f requests/s", phase.requestsPerSecond());
        Double serverMicros = trial.measurement().metrics().get("server_cpu_us");
        if (serverMicros != null) {
            say("server CPU  %.2f us/request", serverMicros);
        }
        Histogram latency = phase.latency();
        if (!load.isOpenLoop()) {
            say("latency     not measured in a closed loop; add --rate");
        } else if (latency.getTotalCount() > 0) {
            say("latency     %s", percentiles(latency));
            say("own lag     %s", percentiles(phase.lag()));
        }
        boolean limit = Phase.isGeneratorLimited(phase.busyPercent(), 0);
        say(
                "generator   %.0f%% busy%s",
                phase.busyPercent(), limit ? "; it may be the limit, so try more --threads" : "");
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation is in a library that we do not depend on.
    private void say(String format, Object... figures) {
        out().println(String.format(Locale.ROOT, format, figures));
    }

    private static String percentiles(Histogram nanos) {
        return String.format(
                Locale.ROOT,
                "p50 %.0f us, p90 %.0f us, p99 %.0f us, p99.9 %.0f us, max %.0f us",
                nanos.getValueAtPercentile(50) / 1e3,
                nanos.getValueAtPercentile(90) / 1e3,
                nanos.getValueAtPercentile(99) / 1e3,
                nanos.getValueAtPercentile(99.9) / 1e3,
                nanos.getMaxValue() / 1e3);
    }
}
