package dev.ringpoll.experiments.analysis;

import dev.ringpoll.experiments.model.Experiment;
import dev.ringpoll.experiments.model.Metric;
import dev.ringpoll.experiments.model.Stage;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.DoubleStream;

/** How a cell of one folder compares with the same cell of another, in the first metric of its stage and in CPU. */
public record Change(String stage, Cell before, Cell after, Metric metric, Estimate ratio) {
    public static List<Change> between(List<Findings> before, List<Findings> after) {
        List<Change> changes = new ArrayList<>();
        for (Findings earlier : before) {
            Findings.named(after, List.of(earlier.experiment().name())).ifPresent(later -> {
                for (Stage stage : earlier.stages()) {
                    later.stage(stage.name())
                            .ifPresent(again -> stage.columns().stream()
                                    .filter(metric ->
                                            metric == stage.columns().getFirst() || metric == Metric.SERVER_CPU_US)
                                    .forEach(metric -> changes.addAll(inStage(earlier, stage, later, again, metric))));
                }
            });
        }
        return changes;
    }

    private static List<Change> inStage(Findings earlier, Stage stage, Findings later, Stage again, Metric metric) {
        // A folder of `load` has one server, under a label of the user's.
        boolean alone = earlier.experiment().name().equals(Experiment.OF_LOAD);
        List<Change> changes = new ArrayList<>();
        for (Cell before : earlier.cells().of(stage)) {
            for (Cell after : later.cells().of(again)) {
                double[] baselines = Comparer.samples(before.byRepetition(metric.column()));
                double[] subjects = Comparer.samples(after.byRepetition(metric.column()));
                if (after.point().equals(before.point())
                        && (alone || after.contestant().equals(before.contestant()))
                        && haveLogarithms(baselines)
                        && haveLogarithms(subjects)) {
                    String name = earlier.experiment().name() + "/" + stage.name();
                    changes.add(new Change(name, before, after, metric, Estimate.unpairedRatio(subjects, baselines)));
                }
            }
        }
        return changes;
    }

    private static boolean haveLogarithms(double[] values) {
        return values.length > 0 && DoubleStream.of(values).allMatch(value -> value > 0);
    }
}
