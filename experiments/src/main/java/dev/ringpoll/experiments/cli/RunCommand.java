package dev.ringpoll.experiments.cli;

import dev.ringpoll.experiments.catalog.Catalog;
import dev.ringpoll.experiments.measure.Availability;
import dev.ringpoll.experiments.measure.Bench;
import dev.ringpoll.experiments.measure.Runner;
import dev.ringpoll.experiments.measure.Slot;
import dev.ringpoll.experiments.model.Experiment;
import dev.ringpoll.experiments.model.Profile;
import dev.ringpoll.experiments.results.Environment;
import dev.ringpoll.experiments.results.Manifest;
import dev.ringpoll.experiments.results.ResultFolder;
import dev.ringpoll.experiments.results.Results;
import dev.ringpoll.experiments.results.Run;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "run",
        description = "Measure experiments, say what to choose, and write a result folder with a report.",
        footer = "%nThe flags from --processors on replace an axis: --connections 1,256 --payload 128,16k",
        abbreviateSynopsis = true,
        sortOptions = false,
        modelTransformer = SettingFlags.class)
public final class RunCommand extends Subcommand {
    private static final String ALL = "all";

    @Parameters(
            paramLabel = "EXPERIMENT",
            split = ",",
            description = "Names from 'ringpoll list', or all (default: backends buffers rings).")
    List<String> names = new ArrayList<>();

    @Mixin
    RunOptions options = new RunOptions();

    @Option(names = "--resume", paramLabel = "DIR", description = "Go on with the runs that this folder lacks.")
    @Nullable
    Path resume;

    @Option(
            names = "--restart",
            description = "With --resume: start anew what another machine or build left unfinished.")
    boolean restart;

    @Option(names = "--contestants", paramLabel = "NAME", split = ",", description = "Run only these.")
    List<String> contestants = new ArrayList<>();

    @Option(names = "--stages", paramLabel = "NAME", split = ",", description = "Run only these, and what they need.")
    List<String> stages = new ArrayList<>();

    @Mixin
    TablesOption tables = new TablesOption();

    @Mixin
    TestbedOptions hosts = new TestbedOptions();

    /** A test's stand-in for the testbed's bench. */
    private final @Nullable Bench fake;

    public RunCommand() {
        this(null);
    }

    RunCommand(@Nullable Bench fake) {
        this.fake = fake;
    }

    @Override
    public Integer call() throws Exception {
        try (Testbed testbed = fake == null ? hosts.open() : new Testbed(fake, Environment.current(), "", null)) {
            return runOn(testbed);
        }
    }

    private int runOn(Testbed testbed) throws IOException, InterruptedException {
        Overrides overrides = new Overrides(
                SettingFlags.givenLists(spec),
                Set.copyOf(canonical(contestants)),
                Set.copyOf(canonical(stages)),
                options.repetitions);
        if (resume == null) {
            if (restart) {
                throw new IllegalArgumentException("--restart needs --resume DIR");
            }
            return start(overrides, testbed);
        }
        if (options.profile != null || options.seed != null || options.out != null) {
            throw new IllegalArgumentException(
                    "--resume goes on with the folder's own plan; leave out --profile, --seed and --out");
        }
        try (ResultFolder folder = ResultFolder.resume(resume)) {
            return goOn(folder, overrides, testbed);
        }
    }

    private int start(Overrides overrides, Testbed testbed) throws IOException, InterruptedException {
        Environment here = testbed.environment();
        Profile chosen = options.profile();
        List<Experiment> declared = named(names.isEmpty() ? Catalog.DEFAULT_NAMES : names, chosen, here);
        var entries = new ArrayList<Manifest.Entry>();
        for (Experiment experiment : overrides.applyTo(declared)) {
            entries.add(checked(testbed, Manifest.Entry.of(experiment, here), chosen));
        }
        requireSomethingToRun(entries);
        try (ResultFolder folder = options.newFolder(spec, entries)) {
            return measure(testbed, folder, entries);
        }
    }

    /** An experiment that has runs stays with their machine and build. One that has none may start on any. */
    private int goOn(ResultFolder folder, Overrides overrides, Testbed testbed)
            throws IOException, InterruptedException {
        Environment here = testbed.environment();
        Results stored = folder.results();
        Manifest manifest = stored.manifest();
        List<Experiment> declared = named(names, manifest.profile(), here);
        boolean allNew = !names.isEmpty()
                && declared.stream()
                        .allMatch(
                                experiment -> manifest.entry(experiment.name()).isEmpty());
        if (!overrides.isEmpty() && !allNew) {
            throw new IllegalArgumentException(
                    "--resume goes on with the folder's own plan; other flags can shape only named experiments that it lacks");
        }
        List<Manifest.Entry> wanted = names.isEmpty()
                ? manifest.experiments()
                : overrides.applyTo(declared).stream()
                        .map(experiment ->
                                manifest.entry(experiment.name()).orElse(Manifest.Entry.of(experiment, here)))
                        .toList();
        var entries = new ArrayList<Manifest.Entry>();
        var fromScratch = new ArrayList<String>();
        boolean refused = false;
        for (Manifest.Entry entry : wanted) {
            List<String> differences = here.differencesFrom(entry.environment());
            boolean begun = stored.runs().stream()
                    .anyMatch(run -> run.experiment().equals(entry.name()) && run.status() != Run.Status.SUPERSEDED);
            if (begun && differences.isEmpty()) {
                entries.add(checked(testbed, entry, manifest.profile()));
            } else if (!begun || (restart && !Runner.pending(stored, entry).isEmpty())) {
                entries.add(checked(testbed, Manifest.Entry.of(entry.declaration(), here), manifest.profile()));
                fromScratch.add(entry.name());
            } else if (!Runner.pending(stored, entry).isEmpty()) {
                refused = true;
                err().println("ringpoll: cannot resume " + entry.name() + ": "
                        + String.join("; ", differences) + ". One experiment never mixes machines or builds;"
                        + " resume it on the old one, or add --restart to measure all of it here.");
            }
        }
        for (Manifest.Entry entry : entries) {
            // In this order, so that a crash never leaves the old runs under the new environment.
            if (fromScratch.contains(entry.name())) {
                folder.supersede(entry.name());
            }
            folder.put(entry);
        }
        entries.removeIf(entry -> Runner.pending(folder.results(), entry).isEmpty());
        if (refused && entries.isEmpty()) {
            return ExitCode.USAGE;
        }
        int status = measure(testbed, folder, entries);
        return status == 0 && refused ? ExitCode.USAGE : status;
    }

    private int measure(Testbed testbed, ResultFolder folder, List<Manifest.Entry> entries) throws IOException {
        return new Campaign(testbed, folder, out(), err(), tables.areWanted(entries.size())).run(entries);
    }

    private static Manifest.Entry checked(Testbed testbed, Manifest.Entry entry, Profile chosen)
            throws InterruptedException {
        return new Manifest.Entry(
                entry.environment(),
                entry.rates(),
                entry.picks(),
                Availability.unavailable(entry.declaration(), chosen, testbed.bench()),
                entry.declaration());
    }

    private static void requireSomethingToRun(List<Manifest.Entry> entries) {
        boolean nothing = entries.stream()
                .allMatch(entry -> Slot.rounds(entry.declaration(), 0).stream()
                        .flatMap(List::stream)
                        .allMatch(slot -> entry.unavailable().containsKey(slot.cellKey())));
        if (nothing) {
            throw new IllegalArgumentException("this machine can run none of these trials: "
                    + entries.getFirst().unavailable().firstEntry().getValue());
        }
    }

    private List<Experiment> named(List<String> typed, Profile profile, Environment here) {
        List<Experiment> catalog = Catalog.all(profile, hosts.cpusToPlanFor(here));
        List<String> known = catalog.stream().map(Experiment::name).toList();
        List<String> wanted = canonical(typed);
        for (String name : wanted) {
            if (!name.equals(ALL) && !known.contains(name)) {
                throw new IllegalArgumentException("there is no experiment '" + name + "'; choose from "
                        + String.join(", ", known) + " or " + ALL);
            }
        }
        return wanted.contains(ALL)
                ? catalog
                : wanted.stream().map(name -> catalog.get(known.indexOf(name))).toList();
    }

    private static List<String> canonical(List<String> typed) {
        return typed.stream()
                .map(name -> name.strip().toLowerCase(Locale.ROOT).replace('_', '-'))
                .distinct()
                .toList();
    }
}
