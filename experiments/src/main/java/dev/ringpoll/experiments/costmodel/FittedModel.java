package dev.ringpoll.experiments.costmodel;

import dev.ringpoll.experiments.analysis.Cell;
import dev.ringpoll.experiments.analysis.Findings;
import dev.ringpoll.experiments.catalog.Costs;
import dev.ringpoll.experiments.costmodel.Regression.Observation;
import dev.ringpoll.experiments.model.Metric;
import dev.ringpoll.experiments.model.Settings;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.math3.stat.descriptive.DescriptiveStatistics;

/** The model as fitted to one stage of a folder, beside the stages that were declared to test it. */
public record FittedModel(CostModel model, Findings findings) {
    private static final int MIN_POINTS = 8;

    /** Empty unless the folder has enough points of the fitting stage, on {@code epoll-best} and on the default's two policies. */
    public static Optional<FittedModel> of(List<Findings> folder) {
        return Findings.named(folder, List.of(Costs.NAME)).flatMap(FittedModel::fit);
    }

    private static Optional<FittedModel> fit(Findings findings) {
        Map<Traffic, Map<Variant, Double>> points = sideBySide(findings, Costs.FIT);
        List<Observation> baselines = new ArrayList<>();
        Map<Variant, DescriptiveStatistics> paired = new EnumMap<>(Variant.class);
        points.forEach((traffic, costs) -> {
            Double baseline = costs.get(Variant.EPOLL_BEST);
            if (baseline != null) {
                baselines.add(new Observation(traffic, baseline));
                costs.forEach((variant, cost) -> paired.computeIfAbsent(variant, _ -> new DescriptiveStatistics())
                        .addValue((cost - traffic.workMicros()) / (baseline - traffic.workMicros())));
            }
        });
        if (baselines.size() < MIN_POINTS) {
            return Optional.empty();
        }
        Map<Variant, Double> ratios = new EnumMap<>(Variant.class);
        paired.forEach((variant, each) -> ratios.put(variant, each.getPercentile(50)));
        return Optional.of(new FittedModel(new CostModel(Regression.prices(baselines), ratios), findings))
                .filter(fitted -> fitted.model.knows(Variant.URING));
    }

    /** The CPU a request that a stage measured, wherever the model could say it too. */
    public static Map<Traffic, Map<Variant, Double>> sideBySide(Findings findings, String stage) {
        Map<Traffic, Map<Variant, Double>> points = new LinkedHashMap<>();
        modelled(findings, stage)
                .forEach(cell -> points.computeIfAbsent(Traffic.of(cell.point()), _ -> new EnumMap<>(Variant.class))
                        .put(
                                variant(cell),
                                cell.estimate(Metric.SERVER_CPU_US)
                                        .orElseThrow()
                                        .value()));
        return points;
    }

    public Accuracy accuracy(String stage) {
        return new Accuracy(modelled(findings, stage).stream()
                .filter(cell -> model.knows(variant(cell)))
                .map(cell -> new Accuracy.Case(
                        cell.point(),
                        variant(cell),
                        cell.estimate(Metric.SERVER_CPU_US).orElseThrow(),
                        model.predict(variant(cell), Traffic.of(cell.point())).cpuMicros()))
                .toList());
    }

    /** All that the model was fitted to or tested on. */
    public List<Traffic> measuredTraffic() {
        return findings.stages().stream()
                .flatMap(stage -> modelled(findings, stage.name()).stream())
                .map(cell -> Traffic.of(cell.point()))
                .distinct()
                .toList();
    }

    /** A flag of {@code run} can add a setting that the model knows nothing of, such as several processors. */
    private static List<Cell> modelled(Findings findings, String stage) {
        return findings.cellsOf(stage).stream()
                .filter(cell -> cell.point().without(Traffic.settings()).equals(Settings.NONE)
                        && Variant.named(cell.contestant()).isPresent()
                        && cell.estimate(Metric.SERVER_CPU_US).isPresent())
                .toList();
    }

    private static Variant variant(Cell cell) {
        return Variant.named(cell.contestant()).orElseThrow();
    }
}
