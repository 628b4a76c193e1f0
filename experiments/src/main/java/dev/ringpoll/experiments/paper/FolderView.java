package dev.ringpoll.experiments.paper;

import dev.ringpoll.experiments.analysis.Evidence;
import dev.ringpoll.experiments.analysis.Findings;
import dev.ringpoll.experiments.analysis.SizingRule;
import dev.ringpoll.experiments.catalog.Catalog;
import dev.ringpoll.experiments.catalog.Contestant;
import dev.ringpoll.experiments.catalog.Experiment;
import dev.ringpoll.experiments.catalog.Flags;
import dev.ringpoll.experiments.catalog.Metric;
import dev.ringpoll.experiments.catalog.Profile;
import dev.ringpoll.experiments.results.Environment;
import dev.ringpoll.experiments.results.Manifest;
import dev.ringpoll.experiments.results.Results;
import dev.ringpoll.experiments.results.Run;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A result folder as the templates see it, under the name {@code folder}. */
public final class FolderView {
    /** The catalog gives only names here, and those do not depend on the machine. */
    private static final int ANY_CPUS = 2;

    private static final List<Experiment> CATALOG = Stream.of(Profile.QUICK, Profile.FULL)
            .flatMap(profile -> Catalog.all(profile, ANY_CPUS).stream())
            .toList();
    private static final List<String> NAMES =
            CATALOG.stream().map(Experiment::name).distinct().toList();

    private final Results results;
    private final List<Findings> findings;
    private final Map<String, StageData> stages = new HashMap<>();

    FolderView(Results results) throws IOException {
        this.results = results;
        findings = Findings.of(results).stream()
                .sorted(Comparator.comparingInt(
                        each -> NAMES.indexOf(each.experiment().name())))
                .toList();
    }

    /** Server CPU per request in a stage, named as {@code experiment/stage}. */
    public Slice stage(String name) {
        return new Slice(stages.computeIfAbsent(name, this::load), Flags.NONE, Metric.SERVER_CPU_US);
    }

    /** In the order of the catalog. */
    public List<Findings> findings() {
        return findings;
    }

    /** The effect behind a verdict. */
    public Measure effect(Evidence evidence) {
        return new Measure("a verdict's effect", evidence.effect(), evidence.marks(), (_, _) -> {
            throw new IllegalArgumentException("a verdict is checked already; make statements of a stage's measures");
        });
    }

    public @Nullable SizingRule rule() {
        return findings.stream()
                .map(SizingRule::of)
                .flatMap(Optional::stream)
                .findFirst()
                .orElse(null);
    }

    public Manifest manifest() {
        return results.manifest();
    }

    public List<Environment> environments() {
        return findings.stream().map(Findings::environment).distinct().toList();
    }

    /** Experiments of the catalog that the folder lacks. */
    public List<String> missing() {
        return NAMES.stream()
                .filter(name -> results.manifest().entry(name).isEmpty())
                .toList();
    }

    /** How many runs have a status: ok, repeated or failed. */
    public long runs(String status) {
        return results.runs().stream()
                .filter(run -> run.status().toString().equals(status))
                .count();
    }

    /** A valid run's note names its peer, a colon, and that peer's version. */
    public List<String> peerVersions() {
        return results.runs().stream()
                .filter(run -> run.status() == Run.Status.OK && run.note().contains(": "))
                .map(run -> run.note().substring(run.note().indexOf(": ") + 2))
                .distinct()
                .sorted()
                .toList();
    }

    /** Whether the rows are as they were measured. */
    public boolean intact() {
        return results.warnings().isEmpty();
    }

    private StageData load(String name) {
        String experiment = name.replaceFirst("/.*", "");
        String stage = name.replaceFirst(".*/", "");
        Set<String> contestants = Stream.concat(
                        CATALOG.stream(), findings.stream().map(Findings::experiment))
                .filter(each -> each.name().equals(experiment))
                .flatMap(each -> each.stages().stream())
                .filter(each -> each.name().equals(stage))
                .flatMap(each -> each.contestants().stream())
                .map(Contestant::name)
                .collect(Collectors.toCollection(TreeSet::new));
        if (contestants.isEmpty()) {
            throw new IllegalArgumentException("there is no stage '" + name + "'; `ringpoll list` shows them");
        }
        Optional<Findings> found = findings.stream()
                .filter(each -> each.experiment().name().equals(experiment))
                .findFirst();
        return new StageData(experiment, stage, contestants, found);
    }
}
