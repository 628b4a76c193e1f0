package dev.ringpoll.experiments.analysis;

import dev.ringpoll.experiments.model.Contestant;
import dev.ringpoll.experiments.model.Metric;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.experiments.model.Stage;
import dev.ringpoll.experiments.results.Manifest;
import dev.ringpoll.experiments.results.Results;
import dev.ringpoll.experiments.results.Run;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;

/** An experiment's runs, sorted into the cells that it declared. */
public final class Cells {
    /** Of an offered rate, beyond three standard deviations of its random arrivals. */
    private static final double MAX_UNSERVED_SHARE = 0.02;

    private final Map<String, List<Cell>> byStage = new HashMap<>();

    Cells(Results results, Manifest.Entry entry) throws IOException {
        Map<String, List<Run>> runsByCell = results.runs().stream()
                .filter(run -> run.experiment().equals(entry.name()))
                .collect(Collectors.groupingBy(
                        run -> Manifest.key(entry.declaration().stage(run.stage()), run.point(), run.contestant())));
        for (Stage stage : entry.declaration().stages()) {
            var cells = new ArrayList<Cell>();
            for (Settings point : stage.repetitions() == 0 ? List.<Settings>of() : stage.points()) {
                for (Contestant contestant : stage.contestantsAt(point)) {
                    String key = Manifest.key(stage, point, contestant.name());
                    List<Run> attempts = runsByCell.getOrDefault(key, List.of());
                    cells.add(cell(results, entry, stage, point, contestant.name(), attempts));
                }
            }
            byStage.put(stage.name(), cells);
        }
    }

    public List<Cell> of(Stage stage) {
        return byStage.getOrDefault(stage.name(), List.of());
    }

    public List<Cell> at(Stage stage, Settings point) {
        return of(stage).stream().filter(cell -> cell.point().equals(point)).toList();
    }

    Optional<Cell> find(Stage stage, Settings point, String contestant) {
        return at(stage, point).stream()
                .filter(cell -> cell.contestant().equals(contestant))
                .findFirst();
    }

    private static Cell cell(
            Results results, Manifest.Entry entry, Stage stage, Settings point, String contestant, List<Run> attempts)
            throws IOException {
        var lastAttempts = new TreeMap<Integer, Run>();
        attempts.forEach(run -> lastAttempts.put(run.repetition(), run));
        List<Run> valid = withStatus(Run.Status.OK, List.copyOf(lastAttempts.values()));
        List<Run> failed = withStatus(Run.Status.FAILED, List.copyOf(lastAttempts.values()));
        var latency = new Histogram(3);
        for (Run run : valid) {
            latency.add(results.latency(run));
        }
        String key = Manifest.key(stage, point, contestant);
        String unavailable = entry.unavailable().get(key);
        boolean unfinished = unavailable == null && valid.size() + failed.size() < stage.repetitions();
        Set<Mark> marks = EnumSet.allOf(Mark.class);
        marks.removeIf(mark -> !switch (mark) {
            case GENERATOR_LIMITED -> anyAbove(valid, "generator_limited", 0);
            case OVERLOADED -> valid.stream().anyMatch(Cells::fellBehind);
            case SHARED_CPUS -> anyAbove(valid, "shared_cpus", 0);
            case HIGH_STEAL ->
                anyAbove(valid, "steal_percent", results.manifest().stealLimitPercent());
            case ERRORS -> anyAbove(valid, Metric.FAILED_REQUESTS.column(), 0);
            case UNSTEADY -> valid.stream().anyMatch(run -> run.metrics().getOrDefault("steady", 1.0) == 0);
            case FAILED -> !failed.isEmpty();
            case UNAVAILABLE -> unavailable != null;
            case UNFINISHED -> unfinished && !valid.isEmpty();
            case NOT_MEASURED -> unfinished && valid.isEmpty();
        });
        var notes = new ArrayList<String>();
        marks.forEach(mark -> notes.add(mark == Mark.FAILED ? failed.size() + " " + mark : mark.toString()));
        int repeated = withStatus(Run.Status.REPEATED, attempts).size();
        if (repeated > 0) {
            notes.add(repeated + " set aside and repeated");
        }
        List<String> problems = Stream.concat(
                        failed.stream().map(run -> "failed: " + run.note()),
                        Stream.ofNullable(unavailable).map(why -> "unavailable: " + why))
                .toList();
        return new Cell(point, contestant, entry.picks().get(key), valid, latency, marks, notes, problems);
    }

    private static boolean fellBehind(Run run) {
        double arrivals = run.metrics().getOrDefault("requests", Double.POSITIVE_INFINITY)
                / run.settings().number(Setting.BURST);
        double least = 1 - MAX_UNSERVED_SHARE - 3 / Math.sqrt(arrivals);
        long offered = run.settings().number(Setting.RATE);
        return run.metrics().getOrDefault(Metric.REQUESTS_PER_S.column(), Double.NaN) < least * offered;
    }

    private static boolean anyAbove(List<Run> runs, String column, double limit) {
        return runs.stream().anyMatch(run -> run.metrics().getOrDefault(column, 0.0) > limit);
    }

    private static List<Run> withStatus(Run.Status status, List<Run> runs) {
        return runs.stream().filter(run -> run.status() == status).toList();
    }
}
