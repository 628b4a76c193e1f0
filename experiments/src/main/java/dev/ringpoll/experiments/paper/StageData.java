package dev.ringpoll.experiments.paper;

import dev.ringpoll.experiments.analysis.Cell;
import dev.ringpoll.experiments.analysis.Evidence;
import dev.ringpoll.experiments.analysis.Findings;
import dev.ringpoll.experiments.catalog.Comparison;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What a folder holds of one stage, which may be nothing.
 *
 * @param findings empty if the folder lacks the experiment
 */
record StageData(String experiment, String stageName, Set<String> knownContestants, Optional<Findings> findings) {

    String name() {
        return experiment + "/" + stageName;
    }

    /** Those with a valid run. */
    List<Cell> cells() {
        return findings.flatMap(found -> found.stage(stageName).map(found.cells()::of)).orElse(List.of()).stream()
                .filter(cell -> !cell.runs().isEmpty())
                .toList();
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
        return findings.orElseThrow().weigh(comparison).getFirst();
    }
}
