package dev.ringpoll.experiments.cli;

import dev.ringpoll.experiments.catalog.Comparisons;
import dev.ringpoll.experiments.load.HttpExchange;
import dev.ringpoll.experiments.measure.Availability;
import dev.ringpoll.experiments.model.Experiment;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.experiments.model.Stage;
import dev.ringpoll.experiments.results.Manifest;
import dev.ringpoll.experiments.results.ResultFolder;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "compare",
        description = "Measure two or more echo or HTTP servers side by side, on one workload.",
        footer = {
            "",
            "A contestant is a backend or a peer with settings, another build, or a command:",
            "  ringpoll compare uring epoll-best --connections 500 --reply 20k --rate 10k",
            "  ringpoll compare uring 'uring buffers=caller sq-entries=64' netty-uring",
            "  ringpoll compare uring 'uring jar=../old/ringpoll.jar'",
            "  ringpoll compare uring 'command=./my-server'",
            "  ringpoll compare --http /orders/7 'name=old command=./old --port {port}' \\",
            "                                    'name=new command=./new --port {port}'"
        },
        modelTransformer = SettingFlags.class,
        abbreviateSynopsis = true,
        sortOptions = false)
public final class CompareCommand extends Subcommand {
    private static final int MAX_CONTESTANTS = 16;

    @Parameters(paramLabel = "CONTESTANT", arity = "2..*", description = "The first is the baseline.")
    List<String> typed = new ArrayList<>();

    @Mixin
    RunOptions options = new RunOptions();

    @Mixin
    TestbedOptions hosts = new TestbedOptions();

    @Override
    public Integer call() throws Exception {
        if (typed.size() > MAX_CONTESTANTS) {
            throw new IllegalArgumentException("one comparison takes at most " + MAX_CONTESTANTS + " contestants");
        }
        Overrides.checkRepetitions(options.repetitions);
        Settings workload = SettingFlags.given(spec).withDefault(Setting.CONNECTIONS, Setting.CONNECTIONS.byDefault());
        if (workload.has(Setting.HTTP)) {
            // This refuses a wrong flag or a missing file before any server starts.
            var _ = new HttpExchange(workload);
        } else {
            workload = workload.withDefault(Setting.PAYLOAD, Setting.PAYLOAD.byDefault());
        }
        Experiment experiment = Comparisons.declare(
                ContestantSpec.parseAll(typed),
                workload,
                Objects.requireNonNullElse(
                        options.repetitions, options.profile().timing(workload).processesToCompare()));
        try (Testbed testbed = hosts.open()) {
            Manifest.Entry entry = Manifest.Entry.of(experiment, testbed.environment());
            entry.unavailable().putAll(Availability.unavailable(experiment, options.profile(), testbed.bench()));
            requireAvailable(entry);
            try (ResultFolder folder = options.newFolder(spec, List.of(entry))) {
                return new Campaign(testbed, folder, out(), err(), true).run(List.of(entry));
            }
        }
    }

    /** A contestant that this machine lacks is marked and left out, unless that leaves nothing to compare. */
    private static void requireAvailable(Manifest.Entry entry) {
        Stage stage = entry.declaration().stages().getFirst();
        String baseline = Manifest.key(
                stage, stage.points().getFirst(), stage.contestants().getFirst().name());
        if (entry.unavailable().containsKey(baseline)
                || stage.contestants().size() - entry.unavailable().size() < 2) {
            throw new IllegalArgumentException(entry.unavailable()
                    .getOrDefault(baseline, entry.unavailable().firstEntry().getValue()));
        }
    }
}
