package dev.ringpoll.experiments.advise;

import dev.ringpoll.experiments.analysis.Cell;
import dev.ringpoll.experiments.analysis.Evidence;
import dev.ringpoll.experiments.analysis.Findings;
import dev.ringpoll.experiments.model.Settings;
import java.util.List;
import java.util.Objects;

/** The default against the best named policy and size, at one point. */
record PolicyContest(Evidence evidence, List<Cell> cells) {
    /** Where a folder keeps them: format 1 had an experiment for it. */
    static final List<String> EXPERIMENTS = List.of("defaults", "buffers");

    static final String STAGE = "fresh";

    /** One for each point where both were measured. */
    static List<PolicyContest> of(Findings findings, String stage) {
        return findings.measured(stage).stream()
                .filter(evidence -> evidence.quantity().subject().equals("uring"))
                .map(evidence -> new PolicyContest(
                        evidence, findings.cells().at(findings.experiment().stage(stage), evidence.point())))
                .toList();
    }

    Settings point() {
        return evidence.point();
    }

    /** The default stands unless the whole interval says that it loses by more than the margin. */
    boolean defaultLoses() {
        return evidence.outcome() == Evidence.Outcome.FAILS;
    }

    String named() {
        return Objects.requireNonNull(namedCell().pick());
    }

    Settings namedSettings() {
        return namedCell().runs().getFirst().settings();
    }

    private Cell namedCell() {
        return cells.stream().filter(cell -> cell.pick() != null).findFirst().orElseThrow();
    }
}
