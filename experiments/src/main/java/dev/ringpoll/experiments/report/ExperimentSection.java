package dev.ringpoll.experiments.report;

import static j2html.TagCreator.*;

import dev.ringpoll.experiments.analysis.Evidence;
import dev.ringpoll.experiments.analysis.Findings;
import dev.ringpoll.experiments.catalog.Stage;
import j2html.tags.DomContent;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import tools.jackson.databind.json.JsonMapper;

/** One experiment on the page: its question, answer, charts and tables, with a column for each folder. */
final class ExperimentSection {
    private final String name;
    private final List<Column> columns = new ArrayList<>();

    private record Column(Source source, Findings findings) {}

    ExperimentSection(String name, List<Source> sources) {
        this.name = name;
        for (Source source : sources) {
            source.findings().stream()
                    .filter(findings -> findings.experiment().name().equals(name))
                    .forEach(findings -> columns.add(new Column(source, findings)));
        }
    }

    DomContent render() {
        List<String> stageNames = columns.stream()
                .flatMap(column -> column.findings().stages().stream())
                .map(Stage::name)
                .distinct()
                .toList();
        return section(
                        h2(name + ": "
                                + columns.getFirst().findings().experiment().question()),
                        sideBySide(column -> answer(column.findings())),
                        each(stageNames, stageName -> sideBySide(column -> stage(column, stageName))))
                .withId(name);
    }

    private DomContent sideBySide(Function<Column, DomContent> content) {
        return div(each(
                        columns,
                        column -> div(small(column.source().label()).withClass("source"), content.apply(column))))
                .withClass("folders");
    }

    private static DomContent answer(Findings findings) {
        var list = ul().withClass("answer");
        for (Findings.OfClaim found : findings.claims()) {
            String figures = found.evidence().stream()
                    .map(ExperimentSection::figures)
                    .distinct()
                    .collect(Collectors.joining("; "));
            list.with(li(
                    VerdictTable.badge(found.verdict().label()),
                    text(" " + found.claim().text() + "."),
                    small(figures),
                    small(found.reason())));
        }
        findings.notes().forEach(note -> list.with(li(note)));
        if (findings.claims().isEmpty()) {
            list.with(li("This experiment tests no claim; its figures are the answer."));
        }
        return list;
    }

    private static String figures(Evidence evidence) {
        return Wording.compared(evidence) + ": "
                + (evidence.effect() == null
                        ? evidence.reason()
                        : Wording.effect(evidence) + " [" + Wording.interval(evidence) + "]");
    }

    private DomContent stage(Column column, String stageName) {
        Findings findings = column.findings();
        return findings.stages().stream()
                .filter(stage -> stage.name().equals(stageName))
                .findFirst()
                .map(stage -> stage(column.source(), findings, stage))
                .orElse(p("This folder has no stage " + stageName + "."));
    }

    private DomContent stage(Source source, Findings findings, Stage stage) {
        var summary = new StageSummary(stage, findings.cells());
        var charts = new Charts(findings.experiment(), stage, findings.cells());
        List<List<Charts.Chart>> byPlot = stage.plots().stream().map(charts::of).toList();
        // Charts that compare points stand in a row of their own kind; single ones share a row.
        List<List<Charts.Chart>> rows = byPlot.stream().allMatch(row -> row.size() <= 1)
                ? List.of(byPlot.stream().flatMap(List::stream).toList())
                : byPlot;
        return div(
                h3(stage.title()).withId(source.anchor(name, stage.name())),
                small(summary.setting()),
                each(summary.problems(), problem -> p(problem).withClass("problem")),
                each(summary.rankings(), ranking -> p(ranking)),
                each(rows, row -> div(each(row, ExperimentSection::chart)).withClass("charts")),
                new CpuSplit(stage, source.stacksByRun())
                        .render(findings.cells().of(stage)),
                scrolling(summary.table()),
                details(summary("Counters and other measurements, as means over runs"), scrolling(summary.counters())));
    }

    /** The data travel in an attribute, where the HTML library escapes them like any other text. */
    private static DomContent chart(Charts.Chart chart) {
        return figure(
                figcaption(chart.caption()),
                div().withData("chart", JsonMapper.shared().writeValueAsString(chart))
                        .attr("role", "img")
                        .attr("aria-label", chart.caption()));
    }

    static DomContent scrolling(StageSummary.Table table) {
        List<Integer> indexes =
                IntStream.range(0, table.headings().size()).boxed().toList();
        Function<Integer, String> kind =
                i -> i < table.textColumns() || table.headings().get(i).equals("notes") ? "text" : "number";
        return div(table(
                        thead(tr(each(indexes, i -> th(table.headings().get(i)).withClass(kind.apply(i))))),
                        tbody(each(
                                table.rows(),
                                row -> tr(each(indexes, i -> td(row.get(i)).withClass(kind.apply(i))))))))
                .withClass("scrolling");
    }
}
