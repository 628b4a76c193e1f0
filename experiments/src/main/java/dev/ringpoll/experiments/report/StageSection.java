package dev.ringpoll.experiments.report;

import static j2html.TagCreator.*;

import dev.ringpoll.experiments.analysis.Findings;
import dev.ringpoll.experiments.model.Plot;
import dev.ringpoll.experiments.model.Quantity;
import dev.ringpoll.experiments.model.Stage;
import j2html.tags.DomContent;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;

/** One folder's stage on the page: its charts and tables. */
record StageSection(Source source, Findings findings, Stage stage) {

    DomContent render() {
        var summary = new StageSummary(stage, findings.cells());
        var charts = new Charts(findings.experiment(), stage, findings.cells());
        List<List<Charts.Chart>> byPlot = plots().map(charts::of).toList();
        // Charts that compare points stand in a row of their own kind; single ones share a row.
        List<List<Charts.Chart>> rows = byPlot.stream().allMatch(row -> row.size() <= 1)
                ? List.of(byPlot.stream().flatMap(List::stream).toList())
                : byPlot;
        return div(
                h3(stage.title()).withId(source.anchor(findings.experiment().name(), stage.name())),
                small(summary.setting()),
                each(summary.problems(), problem -> p(problem).withClass("problem")),
                each(rows, row -> div(each(row, StageSection::chart)).withClass("charts")),
                each(summary.rankings(), ranking -> p(ranking)),
                new CpuSplit(stage, source.stacksByRun())
                        .render(findings.cells().of(stage)),
                scrolling(summary.table()),
                details(summary("Counters and other measurements, as means over runs"), scrolling(summary.counters())));
    }

    /** The declared plots, and bars of any other metric that a verdict rests on, so that its link leads to a plot. */
    private Stream<Plot> plots() {
        Stream<Plot> judged = Ruling.of(findings).stream()
                .flatMap(ruling -> ruling.evidence().stream())
                .map(evidence -> evidence.comparison().quantity())
                .filter(quantity -> quantity.stage().equals(stage.name()))
                .map(Quantity::metric)
                .distinct()
                .filter(metric -> stage.plots().stream().noneMatch(plot -> plot.metric() == metric))
                .map(Plot::bars);
        return Stream.concat(stage.plots().stream(), judged);
    }

    /** The data travel in an attribute, where the HTML library escapes them like any other text. */
    private static DomContent chart(Charts.Chart chart) {
        return figure(
                figcaption(chart.caption()),
                Widgets.explorable(div(), chart.caption())
                        .withData("chart", JsonMapper.shared().writeValueAsString(chart)),
                Widgets.readout(""));
    }

    static DomContent scrolling(StageSummary.Table table) {
        List<Integer> indexes =
                IntStream.range(0, table.headings().size()).boxed().toList();
        Function<Integer, String> kind = i -> table.holdsText(i) ? "text" : "number";
        return div(table(
                        thead(tr(each(indexes, i -> th(table.headings().get(i)).withClass(kind.apply(i))))),
                        tbody(each(
                                table.rows(),
                                row -> tr(each(indexes, i -> td(row.get(i)).withClass(kind.apply(i))))))))
                .withClass("scrolling");
    }
}
