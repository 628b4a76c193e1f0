package dev.ringpoll.experiments.report;

import static java.util.stream.Collectors.joining;

import dev.ringpoll.experiments.analysis.Cell;
import dev.ringpoll.experiments.analysis.Cells;
import dev.ringpoll.experiments.analysis.Estimate;
import dev.ringpoll.experiments.analysis.Lead;
import dev.ringpoll.experiments.model.Flags;
import dev.ringpoll.experiments.model.Metric;
import dev.ringpoll.experiments.model.Plot;
import dev.ringpoll.experiments.model.Stage;
import dev.ringpoll.experiments.model.Workload;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;

/** A stage's tables and sentences, as plain text for either the terminal or the page. */
record StageSummary(Stage stage, Cells cells) {
    private static final String NOTES = "notes";

    /** @param textColumns how many columns, from the left, hold text and not numbers */
    record Table(List<String> headings, List<List<String>> rows, int textColumns) {
        boolean holdsText(int column) {
            return column < textColumns || headings.get(column).equals(NOTES);
        }
    }

    String setting() {
        String times =
                stage.repetitions() == 1 ? "one run each, so no intervals" : stage.repetitions() + " repetitions";
        Flags shared = Wording.shared(stage);
        return shared.equals(Flags.NONE) ? times : shared + "; " + times;
    }

    Table table() {
        boolean severalPoints = stage.points().size() > 1;
        boolean relativeLoad = stage.points().stream().anyMatch(point -> point.has(Flags.LOAD_PERCENT));
        var columns = new LinkedHashMap<String, Function<Cell, String>>();
        if (severalPoints) {
            columns.put("point", cell -> Wording.point(stage, cell.point()));
        }
        columns.put("contestant", Cell::label);
        int textColumns = columns.size();
        if (relativeLoad) {
            columns.put("offered/s", StageSummary::offered);
        }
        for (Metric metric : stage.columns()) {
            boolean leading = metric == stage.columns().getFirst();
            columns.put(
                    metric.heading(),
                    cell -> cell.estimate(metric)
                            .map(estimate ->
                                    leading ? Wording.withInterval(estimate) : Wording.number(estimate.value()))
                            .orElse(Wording.ABSENT));
        }
        if (cells.of(stage).stream().anyMatch(cell -> !cell.marks().isEmpty())) {
            columns.put(NOTES, cell -> String.join(", ", cell.marks()));
        }
        return table(columns, textColumns);
    }

    /** The mean of every other column that is not zero throughout. Percentiles are left out: they do not average. */
    Table counters() {
        var names = new TreeSet<String>();
        cells.of(stage).stream()
                .flatMap(cell -> cell.runs().stream())
                .flatMap(run -> run.metrics().entrySet().stream())
                .filter(metric -> metric.getValue() != 0 && !metric.getKey().matches("(lag_)?p\\d+_us|max_us"))
                .forEach(metric -> names.add(metric.getKey()));
        var columns = new LinkedHashMap<String, Function<Cell, String>>();
        columns.put("run", cell -> Wording.cell(stage, cell));
        for (String name : names) {
            columns.put(
                    name.replaceFirst("^count_", "").replace('_', ' '),
                    cell -> cell.estimate(name)
                            .map(Estimate::value)
                            .map(Wording::number)
                            .orElse(Wording.ABSENT));
        }
        return table(columns, 1);
    }

    /** Who is lowest in the leading column and in each plotted one, and where that changes. */
    List<String> rankings() {
        if (stage.workload() == Workload.MICRO) {
            return List.of();
        }
        Stream<Metric> plotted = stage.plots().stream()
                .filter(plot -> plot.kind() == Plot.Kind.BARS)
                .map(Plot::metric);
        return Stream.concat(Stream.of(stage.columns().getFirst()), plotted)
                .distinct()
                .flatMap(metric -> ranking(metric).stream())
                .toList();
    }

    /** Why runs are missing, each reason once with those it hit. */
    List<String> problems() {
        var hit = new LinkedHashMap<String, TreeSet<String>>();
        cells.of(stage)
                .forEach(cell -> cell.problems()
                        .forEach(problem -> hit.computeIfAbsent(problem, _ -> new TreeSet<>())
                                .add(cell.label())));
        var lines = new ArrayList<String>();
        hit.forEach((problem, who) -> lines.add(String.join(", ", who) + " " + problem));
        if (cells.of(stage).stream().anyMatch(cell -> cell.marks().contains(Cells.SHARED_CPUS))) {
            lines.add("The server shared CPUs with the generator, so these runs say little about contention.");
        }
        return lines;
    }

    private Optional<String> ranking(Metric metric) {
        List<Lead> leads = Lead.along(stage, cells, metric);
        if (leads.isEmpty()) {
            return Optional.empty();
        }
        String opening = "Lowest " + metric.label() + ": ";
        if (stage.points().size() == 1) {
            Lead lead = leads.getFirst();
            return Optional.of(opening + lead.leader().label() + ", at " + Wording.withInterval(lead.ratio()) + " of "
                    + lead.runnerUp().label() + (lead.isClear() ? "." : "; the lead may be noise."));
        }
        var pointsByLeader = new LinkedHashMap<String, List<String>>();
        leads.forEach(lead -> pointsByLeader
                .computeIfAbsent(lead.leader().contestant(), _ -> new ArrayList<>())
                .add(Wording.point(stage, lead.point())));
        long clear = leads.stream().filter(Lead::isClear).count();
        String support = stage.repetitions() == 1
                ? " These are single runs, so a lead may be noise."
                : " An interval backs the lead at " + clear + " of " + leads.size() + " points.";
        if (pointsByLeader.size() == 1) {
            return Optional.of(opening + pointsByLeader.firstEntry().getKey() + " at every point." + support);
        }
        String flips = pointsByLeader.entrySet().stream()
                .map(led -> led.getKey() + " at " + String.join(", at ", led.getValue()))
                .collect(joining("; "));
        return Optional.of(opening + "the ranking flips: " + flips + "." + support);
    }

    private Table table(LinkedHashMap<String, Function<Cell, String>> columns, int textColumns) {
        List<List<String>> rows = cells.of(stage).stream()
                .map(cell -> columns.values().stream()
                        .map(column -> column.apply(cell))
                        .toList())
                .toList();
        return new Table(List.copyOf(columns.keySet()), rows, textColumns);
    }

    private static String offered(Cell cell) {
        return cell.runs().isEmpty()
                ? Wording.ABSENT
                : Wording.number((double) cell.runs().getFirst().settings().number(Flags.RATE, 0));
    }
}
