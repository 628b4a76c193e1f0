package dev.ringpoll.experiments.paper;

import dev.ringpoll.experiments.analysis.Evidence;
import dev.ringpoll.experiments.analysis.Findings;
import dev.ringpoll.experiments.analysis.SizingRule;
import dev.ringpoll.experiments.catalog.FormerNames;
import dev.ringpoll.experiments.model.Contestant;
import dev.ringpoll.experiments.model.Experiment;
import dev.ringpoll.experiments.model.Flags;
import dev.ringpoll.experiments.model.Metric;
import dev.ringpoll.experiments.results.Environment;
import dev.ringpoll.experiments.results.Manifest;
import dev.ringpoll.experiments.results.Results;
import dev.ringpoll.experiments.results.Run;
import java.io.IOException;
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
    /** The templates name stages as the run that they were written for does. */
    private final List<Experiment> storedRun;

    private final Results results;
    private final List<Findings> findings;
    private final Map<String, StageData> stages = new HashMap<>();

    FolderView(Results results) throws IOException {
        this.results = results;
        storedRun = Results.storedManifest().experiments().stream()
                .map(Manifest.Entry::declaration)
                .toList();
        findings = Findings.of(results);
    }

    /** Server CPU per request in a stage, named as {@code experiment/stage}. */
    public Slice stage(String name) {
        return new Slice(stages.computeIfAbsent(name, this::load), Flags.NONE, Metric.SERVER_CPU_US);
    }

    /** In the order of measuring. */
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

    /** Experiments of the stored run that the folder lacks, under their own name and under their successor's. */
    public List<String> missing() {
        return storedRun.stream()
                .filter(experiment -> experiment.stages().stream()
                        .map(stage -> locate(experiment.name() + "/" + stage.name()))
                        .allMatch(name ->
                                results.manifest().entry(experimentOf(name)).isEmpty()))
                .map(Experiment::name)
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
        Set<String> contestants = Stream.concat(
                        storedRun.stream(), findings.stream().map(Findings::experiment))
                .flatMap(each -> each.stages().stream().filter(stage -> name.equals(each.name() + "/" + stage.name())))
                .flatMap(stage -> stage.contestants().stream())
                .map(Contestant::name)
                .collect(Collectors.toCollection(TreeSet::new));
        if (contestants.isEmpty()) {
            throw new IllegalArgumentException("there is no stage '" + name + "' in this folder or in the stored run");
        }
        String located = locate(name);
        String experiment = experimentOf(located);
        return new StageData(
                experiment,
                located.replaceFirst(".*/", ""),
                contestants,
                Findings.named(findings, List.of(experiment)));
    }

    private String locate(String stage) {
        return results.manifest().entry(experimentOf(stage)).isPresent() ? stage : FormerNames.successor(stage);
    }

    private static String experimentOf(String stage) {
        return stage.replaceFirst("/.*", "");
    }
}
