package dev.ringpoll.experiments.cli;

import dev.ringpoll.experiments.measure.Measurement;
import dev.ringpoll.experiments.model.Contestant;
import dev.ringpoll.experiments.model.Experiment;
import dev.ringpoll.experiments.model.Flags;
import dev.ringpoll.experiments.model.Metric;
import dev.ringpoll.experiments.model.Plot;
import dev.ringpoll.experiments.model.Profile;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.experiments.model.Stage;
import dev.ringpoll.experiments.report.HtmlReport;
import dev.ringpoll.experiments.results.Environment;
import dev.ringpoll.experiments.results.Manifest;
import dev.ringpoll.experiments.results.ResultFolder;
import dev.ringpoll.experiments.results.Results;
import dev.ringpoll.experiments.results.Run;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/** The result folder of {@code load}: one experiment, with one contestant at one point. Its machine is the generator's. */
final class LoadRecord implements Closeable {
    private static final String STAGE = "load";
    /** The server's steal time cannot be seen from here, so no run is repeated for it. */
    private static final double NO_STEAL_LIMIT_PERCENT = 100;

    private final ResultFolder folder;
    private final String label;
    private final Flags point;

    LoadRecord(Path path, String label, Settings load, int repetitions, long seed)
            throws IOException, InterruptedException {
        if (!label.matches("[\\p{L}\\p{N}][\\p{L}\\p{N} ._-]{0,59}") || !label.matches(".*\\p{L}.*")) {
            throw new IllegalArgumentException(
                    "--label: use up to 60 letters, digits, spaces and . _ -, with at least one letter");
        }
        this.label = label;
        SortedMap<String, String> values = new TreeMap<>();
        load.values().forEach((setting, value) -> values.put(setting.key(), value));
        point = new Flags(values);

        Stage.Builder stage = Stage.echo(
                        STAGE, "Load on a server that was started apart; the machine named is the generator's")
                .contestants(Contestant.of(label, ""))
                .points(point.toString())
                .columns(Metric.REQUESTS_PER_S, Metric.SERVER_CPU_US)
                .plots(Plot.bars(Metric.REQUESTS_PER_S));
        if (point.has(Flags.RATE)) {
            stage.moreColumns(Metric.P50_US, Metric.P99_US, Metric.P999_US, Metric.LAG_P99_US)
                    .plots(Plot.percentiles());
        }
        var experiment = new Experiment(
                Experiment.OF_LOAD,
                "What does this server achieve across the network?",
                List.of(stage.repeated(repetitions)),
                List.of());
        folder = ResultFolder.create(
                path,
                new Manifest(
                        Manifest.FORMAT_VERSION,
                        Instant.now().truncatedTo(ChronoUnit.SECONDS).toString(),
                        ("ringpoll load " + String.join(" ", load.toArguments())).strip(),
                        Profile.QUICK,
                        seed,
                        NO_STEAL_LIMIT_PERCENT,
                        0,
                        List.of(Manifest.Entry.of(experiment, Environment.current()))));
    }

    void add(Measurement measurement) throws IOException {
        int number = folder.nextRunNumber();
        folder.append(
                new Run(
                        number,
                        Experiment.OF_LOAD,
                        STAGE,
                        point,
                        label,
                        number,
                        Run.Status.OK,
                        point,
                        "",
                        measurement.metrics()),
                measurement.latencyIntervals(),
                null);
    }

    Path writeReport() throws IOException {
        Results results = folder.results();
        Path page = results.folder().resolve(Results.REPORT);
        HtmlReport.write(List.of(results), page);
        return page;
    }

    @Override
    public void close() throws IOException {
        folder.close();
    }
}
