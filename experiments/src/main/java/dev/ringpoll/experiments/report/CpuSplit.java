package dev.ringpoll.experiments.report;

import static j2html.TagCreator.*;

import dev.ringpoll.experiments.analysis.Cell;
import dev.ringpoll.experiments.analysis.Estimate;
import dev.ringpoll.experiments.model.Stage;
import dev.ringpoll.experiments.profile.Part;
import dev.ringpoll.experiments.profile.Stacks;
import j2html.tags.DomContent;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/** The profiled contestants of a stage: a stacked bar of each one's CPU time, and its flame graph. */
record CpuSplit(Stage stage, Map<Integer, Stacks> stacksByRun) {
    private static final List<Part> PARTS = List.of(Part.values());
    private static final String LIMITS = """
            Sampling and frame pointers cost CPU, so these totals run above those of other stages. Inlined code \
            counts to its caller.""";

    DomContent render(List<Cell> cells) {
        List<Cell> profiled =
                cells.stream().filter(cell -> !stacksOf(cell).isEmpty()).toList();
        if (profiled.isEmpty()) {
            return text("");
        }
        double longestMicros =
                profiled.stream().mapToDouble(CpuSplit::totalMicros).max().orElseThrow();
        return div(
                figure(
                        figcaption("server CPU/request (µs), by what it was spent on"),
                        Widgets.explorable(div(each(profiled, cell -> bar(cell, longestMicros))), "CPU split")
                                .withClass("split"),
                        Widgets.readout("Point at a part, or use the arrow keys, for its name and value."),
                        ul(each(PARTS, CpuSplit::legendEntry)).withClass("legend"),
                        small(LIMITS)),
                each(
                        profiled,
                        cell -> details(
                                summary("Flame graph: " + Wording.cell(stage, cell)),
                                new FlameGraph(stacksOf(cell)).render())));
    }

    private static DomContent legendEntry(Part part) {
        return li(span().withClass(FlameGraph.styleOf(part)), text(part.metric().label()));
    }

    private DomContent bar(Cell cell, double longestMicros) {
        double totalMicros = totalMicros(cell);
        DomContent segments = each(PARTS, part -> {
            double micros = micros(cell, part);
            String tooltip = String.format(
                    Locale.ROOT,
                    "%s, %s: %.3f µs, %.1f%%",
                    Wording.cell(stage, cell),
                    part.metric().label(),
                    micros,
                    100 * micros / totalMicros);
            return span().withClass(FlameGraph.styleOf(part))
                    .withStyle(FlameGraph.width(micros / longestMicros))
                    .withTitle(tooltip);
        });
        return each(
                span(Wording.cell(stage, cell)), div(segments), span(String.format(Locale.ROOT, "%.2f", totalMicros)));
    }

    private List<Stacks> stacksOf(Cell cell) {
        return cell.runs().stream()
                .map(run -> stacksByRun.get(run.number()))
                .filter(Objects::nonNull)
                .toList();
    }

    private static double totalMicros(Cell cell) {
        return PARTS.stream().mapToDouble(part -> micros(cell, part)).sum();
    }

    private static double micros(Cell cell, Part part) {
        return cell.estimate(part.metric()).map(Estimate::value).orElse(0.0);
    }
}
