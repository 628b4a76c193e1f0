package dev.ringpoll.experiments.catalog;

import dev.ringpoll.experiments.model.Claim;
import dev.ringpoll.experiments.model.Contestant;
import dev.ringpoll.experiments.model.Experiment;
import dev.ringpoll.experiments.model.Metric;
import dev.ringpoll.experiments.model.Plot;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.experiments.model.Source;
import dev.ringpoll.experiments.model.Stage;
import java.util.List;

/** The experiments that {@code compare} and {@code load} make of a user's contestants and workload. */
public final class Comparisons {
    private Comparisons() {}

    /** The first contestant is the baseline. */
    public static Experiment declare(List<Contestant> contestants, Settings workload, int processes) {
        Stage stage = Stage.echo("point", "The workload that was asked for")
                .contestants(contestants)
                .points(workload.toString())
                .columns(
                        Metric.SERVER_CPU_US,
                        Metric.SERVER_CPUS_BUSY_US,
                        Metric.MACHINE_CPU_US,
                        Metric.WINDOW_P50_US,
                        Metric.WINDOW_P99_US,
                        Metric.REQUESTS_PER_S,
                        Metric.FAILED_REQUESTS,
                        Metric.REQUESTS_PER_PASS,
                        Metric.PARKS_PER_REQUEST,
                        Metric.RSS_BYTES)
                .plots(
                        Plot.bars(Metric.SERVER_CPU_US),
                        Plot.bars(Metric.WINDOW_P50_US),
                        Plot.bars(Metric.WINDOW_P99_US))
                .repeated(processes);
        Contestant baseline = contestants.getFirst();
        List<Claim> claims = contestants.stream()
                .skip(1)
                .map(rival -> Claim.of(
                        rival.name() + " costs less CPU than " + baseline.name(),
                        Source.of("ringpoll compare"),
                        Claim.COST_MARGIN,
                        stage.ratio(Metric.SERVER_CPU_US, rival, baseline).lower()))
                .toList();
        return new Experiment(
                Experiment.OF_COMPARE, "Which of these serves this workload best?", List.of(stage), claims);
    }

    /** One server, which someone else started. */
    public static Experiment ofLoad(String label, Settings workload, int repetitions) {
        if (!label.matches("[\\p{L}\\p{N}][\\p{L}\\p{N} ._-]{0,59}") || !label.matches(".*\\p{L}.*")) {
            throw new IllegalArgumentException(
                    "--label: use up to 60 letters, digits, spaces and . _ -, with at least one letter");
        }
        Stage.Builder stage = Stage.echo(
                        "load", "Load on a server that was started apart; the machine named is the generator's")
                .contestants(Contestant.of(label, ""))
                .points(workload.toString())
                .columns(Metric.REQUESTS_PER_S, Metric.SERVER_CPU_US)
                .plots(Plot.bars(Metric.REQUESTS_PER_S));
        if (workload.has(Setting.RATE)) {
            stage.moreColumns(Metric.P50_US, Metric.P99_US, Metric.P999_US, Metric.LAG_P99_US)
                    .plots(Plot.percentiles());
        }
        String question = "What does this server achieve across the network?";
        return new Experiment(Experiment.OF_LOAD, question, List.of(stage.repeated(repetitions)), List.of());
    }
}
