package dev.ringpoll.experiments.catalog;

import dev.ringpoll.experiments.model.Claim;
import dev.ringpoll.experiments.model.Contestant;
import dev.ringpoll.experiments.model.Experiment;
import dev.ringpoll.experiments.model.Flags;
import dev.ringpoll.experiments.model.Metric;
import dev.ringpoll.experiments.model.Plot;
import dev.ringpoll.experiments.model.Stage;
import java.util.List;

/** The experiment that {@code compare} makes of a user's contestants and workload. */
public final class Comparisons {
    private Comparisons() {}

    /** The first contestant is the baseline. */
    public static Experiment declare(List<Contestant> contestants, Flags workload, int processes) {
        Stage stage = Stage.echo("point", "The workload that was asked for")
                .contestants(contestants)
                .points(workload.toString())
                .columns(
                        Metric.SERVER_CPU_US,
                        Metric.MACHINE_CPU_US,
                        Metric.WINDOW_P50_US,
                        Metric.WINDOW_P99_US,
                        Metric.REQUESTS_PER_S,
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
                        "ringpoll compare",
                        Claim.COST_MARGIN,
                        stage.ratio(Metric.SERVER_CPU_US, rival, baseline).lower()))
                .toList();
        return new Experiment("compare", "Which of these serves this workload best?", List.of(stage), claims);
    }
}
