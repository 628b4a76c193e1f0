package dev.ringpoll.experiments.paper;

import dev.ringpoll.experiments.analysis.Cell;
import dev.ringpoll.experiments.analysis.Evidence;
import dev.ringpoll.experiments.analysis.Findings;
import dev.ringpoll.experiments.model.Comparison;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What a folder holds of one stage, which may be nothing. */
final class StageData {
    private final String experiment;
    private final String stageName;
    private final Set<String> knownContestants;
    private final Optional<Findings> findings;
    private final List<Cell> cells;
    private final Map<Comparison, Evidence> judged = new HashMap<>();

    /** @param findings empty if the folder lacks the experiment */
    StageData(String experiment, String stageName, Set<String> knownContestants, Optional<Findings> findings) {
        this.experiment = experiment;
        this.stageName = stageName;
        this.knownContestants = knownContestants;
        this.findings = findings;
        cells = findings.flatMap(found -> found.stage(stageName).map(found.cells()::of)).orElse(List.of()).stream()
                .filter(cell -> !cell.runs().isEmpty())
                .toList();
    }

    String stageName() {
        return stageName;
    }

    String name() {
        return experiment + "/" + stageName;
    }

    /** Those with a valid run. */
    List<Cell> cells() {
        return cells;
    }

    /** A misspelt name must not pass for a measurement that the folder lacks. */
    void requireKnown(String contestant) {
        if (!knownContestants.contains(contestant)) {
            throw new IllegalArgumentException(
                    name() + " has no contestant '" + contestant + "', only " + knownContestants);
        }
    }

    /** @param comparison at one point, which has cells */
    Evidence judge(Comparison comparison) {
        return judged.computeIfAbsent(
                comparison, asked -> findings.orElseThrow().weigh(asked).getFirst());
    }
}
