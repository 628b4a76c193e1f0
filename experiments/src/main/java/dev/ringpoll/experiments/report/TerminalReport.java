package dev.ringpoll.experiments.report;

import com.github.freva.asciitable.AsciiTable;
import com.github.freva.asciitable.Column;
import com.github.freva.asciitable.HorizontalAlign;
import dev.ringpoll.experiments.analysis.Evidence;
import dev.ringpoll.experiments.analysis.Findings;
import dev.ringpoll.experiments.model.Stage;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;

/** An experiment's tables and verdicts as ASCII text. */
public final class TerminalReport {
    private TerminalReport() {}

    public static void print(Findings findings, PrintWriter out) {
        var text = new StringBuilder();
        text.append("\n== " + findings.experiment().name() + ": "
                + findings.experiment().question() + "\n");
        for (Stage stage : findings.stages()) {
            var summary = new StageSummary(stage, findings.cells());
            text.append("\n" + stage.title() + " (" + summary.setting() + ")\n");
            text.append(table(summary.table()));
            summary.rankings().forEach(line -> text.append(line + "\n"));
            summary.problems().forEach(line -> text.append(line + "\n"));
        }
        findings.notes().forEach(note -> text.append(note + "\n"));
        text.append(rulings("Claims", Ruling.ofClaims(findings)));
        text.append(rulings("Engineering targets (goals, not findings)", Ruling.ofTargets(findings)));
        out.println(plain(text.toString()));
        out.flush();
    }

    /** A folder from elsewhere must not be able to send the terminal escape sequences. */
    static String plain(String text) {
        return text.replace('µ', 'u').replaceAll("[\\p{Cc}&&[^\n]]", " ");
    }

    private static String rulings(String title, List<Ruling> rulings) {
        var text = new StringBuilder(rulings.isEmpty() ? "" : "\n" + title + "\n");
        for (Ruling ruling : rulings) {
            text.append("  " + ruling.verdict().toUpperCase(Locale.ROOT) + ": " + ruling.text()
                    + (ruling.isTarget() ? "" : " (" + ruling.source() + ")") + "\n");
            if (!ruling.reason().isEmpty()) {
                text.append("      " + ruling.reason() + "\n");
            }
            ruling.evidence().forEach(evidence -> text.append(lines(evidence, ruling.isTarget())));
        }
        return text.toString();
    }

    private static String lines(Evidence evidence, boolean ofTarget) {
        String where = Wording.where(evidence);
        String figures = evidence.effect() == null
                ? ""
                : Wording.effectWithInterval(evidence) + ", noise floor " + Wording.noiseFloor(evidence) + "; ";
        return "      " + Wording.compared(evidence) + (where.isEmpty() ? "" : " at " + where) + "\n" + "        "
                + figures + Wording.outcome(evidence, ofTarget) + "\n";
    }

    static String table(StageSummary.Table table) {
        List<String> headings = table.headings();
        var columns = new Column[headings.size()];
        for (int i = 0; i < columns.length; i++) {
            HorizontalAlign align = table.holdsText(i) ? HorizontalAlign.LEFT : HorizontalAlign.RIGHT;
            // Headings are wider than their numbers, so they take a line a word.
            String heading =
                    headings.get(i).replace(' ', '\n').replace("/", "\n/").replace("\n/s", "/s");
            columns[i] = new Column().header(heading).headerAlign(align).dataAlign(align);
        }
        Object[][] rows = table.rows().stream().map(List::toArray).toArray(Object[][]::new);
        return AsciiTable.getTable(AsciiTable.BASIC_ASCII_NO_DATA_SEPARATORS_NO_OUTSIDE_BORDER, columns, rows)
                        .replaceAll(" +(\n|$)", "$1")
                + "\n";
    }
}
