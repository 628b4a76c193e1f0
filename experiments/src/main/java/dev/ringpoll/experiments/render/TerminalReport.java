package dev.ringpoll.experiments.render;

import com.github.freva.asciitable.AsciiTable;
import com.github.freva.asciitable.Column;
import com.github.freva.asciitable.HorizontalAlign;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Source;
import dev.ringpoll.experiments.model.Verdict;
import dev.ringpoll.experiments.view.AdviceView;
import dev.ringpoll.experiments.view.Answer;
import dev.ringpoll.experiments.view.ClaimView;
import dev.ringpoll.experiments.view.ExperimentView;
import dev.ringpoll.experiments.view.FolderView;
import dev.ringpoll.experiments.view.ModelView;
import dev.ringpoll.experiments.view.StageView;
import dev.ringpoll.experiments.view.Table;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import picocli.CommandLine.Help;

/** Prints the views as ASCII text. */
public record TerminalReport(PrintWriter out) {
    private static final int WIDTH = 118;

    /** A folder from elsewhere must not be able to send the terminal escape sequences. */
    public void println(String text) {
        out.println(text.replace('µ', 'u').replaceAll("[\\p{Cc}&&[^\n]]", " "));
        out.flush();
    }

    public void printExperiment(ExperimentView experiment) {
        println("\n== " + experiment.title());
        for (StageView stage : experiment.stages()) {
            println("\n" + stage.stage().title() + " (" + stage.setting() + ")");
            print(stage.table());
            stage.rankings().forEach(this::println);
            stage.problems().forEach(this::println);
        }
        experiment.notes().forEach(this::println);
        ModelView model = experiment.model();
        if (model != null) {
            println("");
            print(model.prices());
            model.summary().forEach(this::println);
        }
        println("");
        for (ClaimView claim : experiment.claims()) {
            println(claim.verdict().label().toUpperCase(Locale.ROOT) + ": "
                    + claim.claim().text() + " (" + claim.origin() + ")"
                    + (claim.reason().isEmpty() ? "" : "\n    " + claim.reason()));
            claim.evidence()
                    .forEach(each -> println("    " + each.compared() + " at " + each.where() + "\n      "
                            + each.figure() + "; " + each.outcome()));
        }
    }

    /** The outcome of {@code compare}: one table and one sentence. */
    public void printComparison(ExperimentView comparison) {
        StageView stage = comparison.stages().getFirst();
        println("\n" + stage.setting() + "; 95% intervals");
        print(stage.ratios());
        if (!stage.stage().points().getFirst().has(Setting.RATE)) {
            println(
                    "This is a closed loop, where latency follows from the rate. Add --rate to compare latencies at one load.");
        }
        stage.cells().stream()
                .filter(cell -> !cell.notes().isEmpty())
                .forEach(cell -> println(cell.label() + ": " + String.join(", ", cell.notes())));
        println(comparison.claims().stream()
                .map(ClaimView::clause)
                .collect(Collectors.joining(
                        "; ", "\nAgainst " + stage.cells().getFirst().label() + ", ", ".")));
    }

    /** The three answers, as far as the folder has runs for them, and how the thread's claims fared. */
    public void printAnswers(FolderView folder) {
        for (Answer answer : folder.answers()) {
            if (!answer.reasons().isEmpty()) {
                println("\n== " + answer.question() + " " + answer.verdict());
                answer.reasons().forEach(reason -> printWrapped(reason.label() + ": " + reason.text()));
            }
        }
        Map<Verdict, Long> verdicts = folder.claims().stream()
                .filter(each -> each.claim().source().isSaidInThread())
                .collect(Collectors.groupingBy(ClaimView::verdict, TreeMap::new, Collectors.counting()));
        if (!verdicts.isEmpty()) {
            println(verdicts.entrySet().stream()
                    .map(count -> count.getValue() + " " + count.getKey().label())
                    .collect(Collectors.joining(", ", "\nClaims made in " + Source.THREAD + ": ", ".")));
        }
        folder.findings().forEach(findings -> findings.crossovers().forEach(this::println));
        if (folder.incompleteCells() > 0) {
            println("Runs are missing from " + folder.incompleteCells() + " rows of the tables; the report says why.");
        }
    }

    public void printAdvice(AdviceView advice) {
        advice.recommendation().forEach(this::println);
        println("");
        print(advice.predictions());
        println("");
        advice.caveats().forEach(this::println);
    }

    private void printWrapped(String text) {
        Help.TextTable table = Help.TextTable.forColumns(
                Help.defaultColorScheme(Help.Ansi.OFF), new Help.Column(WIDTH, 2, Help.Column.Overflow.WRAP));
        table.addRowValues(text);
        println(table.toString().stripTrailing());
    }

    public void printRatios(FolderView first, FolderView later) {
        Table ratios = later.against(first);
        if (!ratios.rows().isEmpty()) {
            println("\n== " + later.label() + " against " + first.label() + "\n" + later.caveatAgainst(first));
            print(ratios);
        }
    }

    private void print(Table table) {
        Column[] columns = table.columns().stream()
                .map(column -> {
                    HorizontalAlign align = column.numeric() ? HorizontalAlign.RIGHT : HorizontalAlign.LEFT;
                    // Headings are wider than their numbers, so they take a line a word.
                    String heading = column.heading()
                            .replace(' ', '\n')
                            .replace("/", "\n/")
                            .replace("\n/s", "/s");
                    return new Column().header(heading).headerAlign(align).dataAlign(align);
                })
                .toArray(Column[]::new);
        Object[][] rows = table.rows().stream().map(List::toArray).toArray(Object[][]::new);
        println(AsciiTable.getTable(AsciiTable.BASIC_ASCII_NO_DATA_SEPARATORS_NO_OUTSIDE_BORDER, columns, rows)
                .replaceAll(" +(\n|$)", "$1"));
    }
}
