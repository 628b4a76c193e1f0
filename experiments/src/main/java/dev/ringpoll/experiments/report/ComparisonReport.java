package dev.ringpoll.experiments.report;

import dev.ringpoll.experiments.analysis.Cell;
import dev.ringpoll.experiments.analysis.Estimate;
import dev.ringpoll.experiments.analysis.Evidence;
import dev.ringpoll.experiments.analysis.Findings;
import dev.ringpoll.experiments.model.Contestant;
import dev.ringpoll.experiments.model.Flags;
import dev.ringpoll.experiments.model.Metric;
import dev.ringpoll.experiments.model.Stage;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** The outcome of {@code compare} as ASCII text: a table with every ratio to the first contestant, and a sentence. */
public final class ComparisonReport {
    private ComparisonReport() {}

    public static void print(Findings findings, PrintWriter out) {
        Stage stage = findings.stages().getFirst();
        List<Cell> cells = findings.cells().of(stage);
        var summary = new StageSummary(stage, findings.cells());
        var text = new StringBuilder("\n" + summary.setting() + "; 95% intervals\n");
        text.append(TerminalReport.table(table(findings, stage, cells)));
        if (!stage.points().getFirst().has(Flags.RATE)) {
            text.append(
                    "This is a closed loop, where latency follows from the rate. Add --rate to compare latencies at one load.\n");
        }
        cells.stream()
                .filter(cell -> !cell.marks().isEmpty())
                .forEach(cell -> text.append(cell.label() + ": " + String.join(", ", cell.marks()) + "\n"));
        text.append("\nAgainst " + cells.getFirst().label() + ", "
                + findings.claims().stream()
                        .map(claim -> clause(
                                claim.evidence().getFirst(), claim.claim().margin()))
                        .collect(Collectors.joining("; "))
                + ".");
        out.println(TerminalReport.plain(text.toString()));
        out.flush();
    }

    private static StageSummary.Table table(Findings findings, Stage stage, List<Cell> cells) {
        Contestant baseline = stage.contestants().getFirst();
        List<List<String>> rows = new ArrayList<>();
        for (Metric metric : stage.columns()) {
            String heading = metric.heading();
            for (int i = 0; i < cells.size(); i++) {
                Optional<Estimate> value = cells.get(i).estimate(metric);
                if (value.isPresent()) {
                    Contestant rival = stage.contestants().get(i);
                    Estimate ratio = i == 0
                            ? null
                            : findings.weigh(
                                            stage.ratio(metric, rival, baseline).lower())
                                    .getFirst()
                                    .effect();
                    rows.add(List.of(
                            heading,
                            rival.name(),
                            Wording.number(value.get().value()),
                            ratio == null ? "" : Wording.withInterval(ratio)));
                    heading = "";
                }
            }
        }
        return new StageSummary.Table(List.of("", "contestant", "value", "ratio"), rows, 2);
    }

    private static String clause(Evidence evidence, double margin) {
        String who = evidence.comparison().quantity().subject();
        String effect = Wording.effectWithInterval(evidence);
        return switch (evidence.outcome()) {
            case HOLDS -> who + " costs less CPU, " + effect;
            case FAILS -> who + " costs more CPU, " + effect;
            case SAME -> who + " costs the same CPU within " + Wording.percent(margin) + ", " + effect;
            case UNDECIDED -> who + " is undecided at " + effect + ", since " + evidence.reason();
        };
    }
}
