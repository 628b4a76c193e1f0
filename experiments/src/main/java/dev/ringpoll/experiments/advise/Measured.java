package dev.ringpoll.experiments.advise;

import dev.ringpoll.experiments.analysis.Findings;
import dev.ringpoll.experiments.costmodel.FittedModel;
import dev.ringpoll.experiments.costmodel.Traffic;
import dev.ringpoll.experiments.costmodel.Variant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The CPU a request that one stage measured side by side, at exactly the workload that was asked about. */
public record Measured(String stage, int processes, Map<Variant, Double> cpuMicros) {
    /** Of the stages that had both the best epoll and the default ring there, the one with most processes. */
    public static Optional<Measured> of(List<Findings> folder, Traffic traffic) {
        return folder.stream()
                .flatMap(findings -> findings.stages().stream()
                        .map(stage -> new Measured(
                                findings.experiment().name() + "/" + stage.name(),
                                stage.repetitions(),
                                FittedModel.sideBySide(findings, stage.name()).getOrDefault(traffic, Map.of()))))
                .filter(each -> each.cpuMicros.keySet().containsAll(List.of(Variant.EPOLL_BEST, Variant.URING)))
                .max(Comparator.comparingInt(Measured::processes));
    }
}
