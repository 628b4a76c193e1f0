package dev.ringpoll.experiments.report;

import dev.ringpoll.experiments.analysis.Cell;
import dev.ringpoll.experiments.analysis.Cells;
import dev.ringpoll.experiments.analysis.Estimate;
import dev.ringpoll.experiments.model.Contestant;
import dev.ringpoll.experiments.model.Experiment;
import dev.ringpoll.experiments.model.Flags;
import dev.ringpoll.experiments.model.Metric;
import dev.ringpoll.experiments.model.Plot;
import dev.ringpoll.experiments.model.Stage;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Turns a stage's declared plots into the data that {@code report.js} draws. */
record Charts(Experiment experiment, Stage stage, Cells cells) {
    private static final double[] PERCENTILES = {50, 75, 90, 95, 99, 99.9, 99.99};

    /** A percentile is drawn only if at least this many samples lie beyond it. */
    private static final double TAIL_SAMPLES = 1;

    record Chart(Plot.Kind kind, String caption, String xName, String yName, List<Datum> data) {}

    /**
     * One bar, point of a line or cell of a map.
     *
     * @param series the bar's or the line's name, or the map's row
     * @param style which colour and symbol; a contestant keeps its own throughout an experiment
     * @param x the position along a line, or the map's column
     */
    record Datum(
            String series,
            int style,
            String x,
            double value,
            @Nullable Double low,
            @Nullable Double high,
            String tooltip) {}

    List<Chart> of(Plot plot) {
        List<Chart> charts = switch (plot.kind()) {
            case BARS -> bars(plot.metric());
            case CURVE -> List.of(curve(plot.metric(), Objects.requireNonNull(plot.against())));
            case HEAT_MAP -> heatMaps(plot);
            case PERCENTILES -> stage.points().stream().map(this::percentiles).toList();
        };
        return charts.stream().filter(chart -> !chart.data().isEmpty()).toList();
    }

    /** A chart for each point, or a single one across the points if there is only one contestant. */
    private List<Chart> bars(Metric metric) {
        if (stage.contestants().size() == 1 && stage.points().size() > 1) {
            return List.of(bars(metric, "", cells.of(stage), cell -> Wording.point(stage, cell.point())));
        }
        return stage.points().stream()
                .map(point -> bars(metric, Wording.point(stage, point), cells.at(stage, point), Cell::label))
                .toList();
    }

    private Chart bars(Metric metric, String where, List<Cell> shown, Function<Cell, String> name) {
        var data = new ArrayList<Datum>();
        shown.forEach(cell ->
                cell.estimate(metric).ifPresent(value -> data.add(datum(cell, name.apply(cell), "", metric, value))));
        return new Chart(Plot.Kind.BARS, caption(metric.heading(), where), metric.heading(), "", data);
    }

    private Chart curve(Metric metric, Metric against) {
        var data = new ArrayList<Datum>();
        for (Cell cell : cells.of(stage)) {
            cell.estimate(against)
                    .ifPresent(x -> cell.estimate(metric)
                            .ifPresent(
                                    y -> data.add(datum(cell, cell.label(), Double.toString(x.value()), metric, y))));
        }
        data.sort(Comparator.comparingDouble(datum -> Double.parseDouble(datum.x())));
        String caption = metric.heading() + " against " + against.label();
        return new Chart(Plot.Kind.CURVE, caption, against.heading(), metric.heading(), data);
    }

    private List<Chart> heatMaps(Plot plot) {
        var unnamed = new ArrayList<>(Wording.shared(stage).values().keySet());
        unnamed.addAll(List.of(plot.across(), plot.down()));
        var facets = cells.of(stage).stream()
                .filter(cell -> cell.point().has(plot.across()) && cell.point().has(plot.down()))
                .collect(Collectors.groupingBy(
                        cell -> (cell.label() + " " + cell.point().without(unnamed)).strip(),
                        LinkedHashMap::new,
                        Collectors.toList()));
        var charts = new ArrayList<Chart>();
        facets.forEach((where, facet) -> {
            var data = new ArrayList<Datum>();
            for (Cell cell : facet) {
                String row = cell.point().value(plot.down()).orElse("");
                String column = cell.point().value(plot.across()).orElse("");
                cell.estimate(plot.metric())
                        .ifPresent(value -> data.add(datum(cell, row, column, plot.metric(), value)));
            }
            String caption = caption(plot.metric().heading(), where);
            charts.add(new Chart(Plot.Kind.HEAT_MAP, caption, plot.across(), plot.down(), data));
        });
        return charts;
    }

    private Chart percentiles(Flags point) {
        var data = new ArrayList<Datum>();
        for (Cell cell : cells.at(stage, point)) {
            for (double percentile : PERCENTILES) {
                if (cell.latency().getTotalCount() * (100 - percentile) / 100 >= TAIL_SAMPLES) {
                    String x = "p" + exact(percentile);
                    double micros = cell.latencyMicros(percentile);
                    String tooltip = cell.label() + "\n" + x + ": " + exact(micros) + " µs";
                    data.add(new Datum(cell.label(), style(cell), x, micros, null, null, tooltip));
                }
            }
        }
        String caption = caption("latency by percentile", Wording.point(stage, point));
        return new Chart(Plot.Kind.PERCENTILES, caption, "", "µs", data);
    }

    private Datum datum(Cell cell, String series, String x, Metric metric, Estimate estimate) {
        var lines = new ArrayList<>(List.of(cell.label(), Wording.point(stage, cell.point())));
        lines.add(metric.heading() + ": " + exact(estimate.value()));
        if (estimate.hasInterval()) {
            lines.add("95%: " + exact(estimate.low()) + " to " + exact(estimate.high()) + ", n=" + estimate.samples());
        }
        lines.addAll(cell.marks());
        lines.removeIf(String::isEmpty);
        return new Datum(
                series,
                style(cell),
                x,
                estimate.value(),
                estimate.hasInterval() ? estimate.low() : null,
                estimate.hasInterval() ? estimate.high() : null,
                String.join("\n", lines));
    }

    private int style(Cell cell) {
        return experiment.stages().stream()
                .flatMap(each -> each.contestants().stream())
                .map(Contestant::name)
                .distinct()
                .toList()
                .indexOf(cell.contestant());
    }

    private static String caption(String what, String where) {
        return where.isEmpty() ? what : what + ": " + where;
    }

    private static String exact(double value) {
        BigDecimal rounded = Math.abs(value) < 1
                ? BigDecimal.valueOf(value).round(new MathContext(5))
                : BigDecimal.valueOf(Math.rint(value * 1e4) / 1e4);
        return rounded.stripTrailingZeros().toPlainString();
    }
}
