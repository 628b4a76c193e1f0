package dev.ringpoll.experiments.render;

import dev.ringpoll.experiments.catalog.Catalog;
import dev.ringpoll.experiments.model.Contestant;
import dev.ringpoll.experiments.model.Experiment;
import dev.ringpoll.experiments.model.Metric;
import dev.ringpoll.experiments.model.Profile;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.experiments.model.Stage;
import dev.ringpoll.experiments.results.Environment;
import dev.ringpoll.experiments.results.Manifest;
import dev.ringpoll.experiments.results.Results;
import dev.ringpoll.experiments.results.Run;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;

/** Results for the paper to be filled from. */
final class Folders {
    static final Path SOURCES = Path.of("..", "paper");

    private Folders() {}

    static Results stored() throws IOException {
        return Results.read(SOURCES.resolve("results"));
    }

    /** Every declared run, with each metric within 0.1% of a level that depends on the contestant's name alone. */
    static Results invented(
            Profile profile, int repetitions, Predicate<String> experiments, ToDoubleFunction<String> level)
            throws IOException {
        Results stored = stored();
        // Every run borrows this one's number, and with it its latency log.
        Run timed = stored.runs().stream()
                .filter(run -> run.metrics().containsKey(Run.LATENCY_SAMPLES))
                .findFirst()
                .orElseThrow();
        Environment environment = stored.manifest().experiments().getFirst().environment();
        var noise = new Random(1);
        var entries = new ArrayList<Manifest.Entry>();
        var runs = new ArrayList<Run>();
        for (Experiment experiment : Catalog.all(profile, 2)) {
            if (!experiments.test(experiment.name())) {
                continue;
            }
            entries.add(Manifest.Entry.of(experiment, environment));
            for (Stage stage : experiment.stages()) {
                for (Settings point : stage.points()) {
                    for (Contestant contestant : stage.contestantsAt(point)) {
                        for (int repetition = 1; repetition <= repetitions; repetition++) {
                            var metrics = new TreeMap<String, Double>();
                            double value = level.applyAsDouble(contestant.name()) * (1 + noise.nextDouble() / 1000);
                            for (Metric metric : Metric.values()) {
                                metrics.put(metric.column(), value);
                            }
                            if (stage.columns().stream()
                                    .anyMatch(it -> it.percentile().isPresent())) {
                                metrics.put(Run.LATENCY_SAMPLES, timed.metrics().get(Run.LATENCY_SAMPLES));
                            }
                            runs.add(new Run(
                                    timed.number(),
                                    experiment.name(),
                                    stage.name(),
                                    point,
                                    contestant.name(),
                                    repetition,
                                    Run.Status.OK,
                                    point,
                                    "",
                                    metrics));
                        }
                    }
                }
            }
        }
        var manifest =
                new Manifest(Manifest.FORMAT_VERSION, "2026-01-01T00:00:00Z", "", profile, 1, 3, runs.size(), entries);
        return new Results(stored.folder(), manifest, runs, List.of());
    }
}
