package dev.ringpoll.experiments.render;

import com.github.freva.asciitable.AsciiTable;
import com.github.freva.asciitable.Column;
import com.github.freva.asciitable.HorizontalAlign;
import dev.ringpoll.experiments.advise.Choice;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.view.ChoiceView;
import dev.ringpoll.experiments.view.ClaimView;
import dev.ringpoll.experiments.view.ExperimentView;
import dev.ringpoll.experiments.view.FolderView;
import dev.ringpoll.experiments.view.StageView;
import dev.ringpoll.experiments.view.Table;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Prints the views as ASCII text. */
public record TerminalReport(PrintWriter out) {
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

    /** Each choice that the folder's runs bear on, with the figures. */
    public void printChoices(FolderView folder) {
        SortedMap<Choice.Topic, List<ChoiceView>> byTopic = folder.choices().stream()
                .filter(each -> !each.evidence().isEmpty())
                .collect(Collectors.groupingBy(each -> each.choice().topic(), TreeMap::new, Collectors.toList()));
        if (!byTopic.isEmpty()) {
            println("\n== What to choose, by these runs (ratios with 95% intervals)");
        }
        byTopic.forEach((topic, choices) -> {
            println(topic.title());
            for (ChoiceView each : choices) {
                Choice choice = each.choice();
                String remark = choice.remark() + (choice.command().isEmpty() ? "" : "; run " + choice.command());
                println("  " + choice.situation() + ": " + choice.pick() + (remark.isEmpty() ? "" : " (" + remark + ")")
                        + "\n      " + each.figures());
            }
            if (topic == Choice.Topic.BACKEND) {
                folder.findings().forEach(findings -> findings.crossovers().forEach(line -> println("  " + line)));
            }
        });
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
