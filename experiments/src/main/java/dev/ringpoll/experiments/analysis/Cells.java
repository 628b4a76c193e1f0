package dev.ringpoll.experiments.analysis;

import dev.ringpoll.experiments.model.Contestant;
import dev.ringpoll.experiments.model.Flags;
import dev.ringpoll.experiments.model.Metric;
import dev.ringpoll.experiments.model.Stage;
import dev.ringpoll.experiments.results.Manifest;
import dev.ringpoll.experiments.results.Results;
import dev.ringpoll.experiments.results.Run;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.HdrHistogram.Histogram;

/** An experiment's runs, sorted into the cells that it declared. */
public final class Cells {
    public static final String UNAVAILABLE = "unavailable";
    public static final String SHARED_CPUS = "shared CPUs";
    public static final String OVERLOADED = "overloaded";

    /** Of an offered rate, beyond three standard deviations of its random arrivals. */
    private static final double MOST_UNSERVED_SHARE = 0.02;

    /** Follows a count of runs that were set aside, and so are in no figure. */
    static final String REPEATED = " set aside and repeated";

    private final Map<String, List<Cell>> byStage = new HashMap<>();

    Cells(Results results, Manifest.Entry entry) throws IOException {
        Map<String, List<Run>> runsByCell = results.runs().stream()
                .filter(run -> run.experiment().equals(entry.name()))
                .collect(Collectors.groupingBy(
                        run -> Manifest.key(entry.declaration().stage(run.stage()), run.point(), run.contestant())));
        for (Stage stage : entry.declaration().stages()) {
            var cells = new ArrayList<Cell>();
            for (Flags point : stage.repetitions() == 0 ? List.<Flags>of() : stage.points()) {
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

    public List<Cell> at(Stage stage, Flags point) {
        return of(stage).stream().filter(cell -> cell.point().equals(point)).toList();
    }

    Optional<Cell> find(Stage stage, Flags point, String contestant) {
        return at(stage, point).stream()
                .filter(cell -> cell.contestant().equals(contestant))
                .findFirst();
    }

    private static Cell cell(
            Results results, Manifest.Entry entry, Stage stage, Flags point, String contestant, List<Run> attempts)
            throws IOException {
        var lastAttempts = new TreeMap<Integer, Run>();
        attempts.forEach(run -> lastAttempts.put(run.repetition(), run));
        List<Run> valid = withStatus(Run.Status.OK, List.copyOf(lastAttempts.values()));
        List<Run> failed = withStatus(Run.Status.FAILED, List.copyOf(lastAttempts.values()));
        var latency = new Histogram(3);
        for (Run run : valid) {
            latency.add(results.latency(run));
        }
        List<String> marks = validityMarks(valid, results.manifest().stealLimitPercent());
        int repeated = withStatus(Run.Status.REPEATED, attempts).size();
        if (repeated > 0) {
            marks.add(repeated + REPEATED);
        }
        var problems = new ArrayList<String>();
        if (!failed.isEmpty()) {
            marks.add(failed.size() + " FAILED");
            failed.forEach(run -> problems.add("failed: " + run.note()));
        }
        String key = Manifest.key(stage, point, contestant);
        String unavailable = entry.unavailable().get(key);
        if (unavailable != null) {
            marks.add(UNAVAILABLE);
            problems.add(UNAVAILABLE + ": " + unavailable);
        } else if (valid.size() + failed.size() < stage.repetitions()) {
            marks.add(valid.isEmpty() ? "not measured" : "unfinished");
        }
        return new Cell(point, contestant, entry.picks().get(key), valid, latency, marks, problems);
    }

    private static List<String> validityMarks(List<Run> runs, double stealLimitPercent) {
        var marks = new ArrayList<String>();
        if (anyAbove(runs, "generator_limited", 0)) {
            marks.add("generator-limited");
        }
        if (runs.stream().anyMatch(Cells::fellBehind)) {
            marks.add(OVERLOADED);
        }
        if (anyAbove(runs, "shared_cpus", 0)) {
            marks.add(SHARED_CPUS);
        }
        if (anyAbove(runs, "steal_percent", stealLimitPercent)) {
            marks.add("high steal");
        }
        if (runs.stream().anyMatch(run -> run.metrics().getOrDefault("steady", 1.0) == 0)) {
            marks.add("unsteady");
        }
        return marks;
    }

    private static boolean fellBehind(Run run) {
        double arrivals = run.metrics().getOrDefault("requests", Double.POSITIVE_INFINITY)
                / run.settings().number("burst", 1);
        double least = 1 - MOST_UNSERVED_SHARE - 3 / Math.sqrt(arrivals);
        long offered = run.settings().number(Flags.RATE, 0);
        return run.metrics().getOrDefault(Metric.REQUESTS_PER_S.column(), Double.NaN) < least * offered;
    }

    private static boolean anyAbove(List<Run> runs, String column, double limit) {
        return runs.stream().anyMatch(run -> run.metrics().getOrDefault(column, 0.0) > limit);
    }

    private static List<Run> withStatus(Run.Status status, List<Run> runs) {
        return runs.stream().filter(run -> run.status() == status).toList();
    }
}
