package dev.ringpoll.experiments.results;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.csv.CSVFormat;

/** The text of {@code results.csv}, which grows by a row after every run. */
final class ResultsCsv {
    static final List<String> LABELS =
            List.of("run", "experiment", "stage", "point", "contestant", "repetition", "status", "settings", "note");

    /** The last column, so that a row cut short lacks it; a hash of the row, so that a changed value shows. */
    static final String CHECK = "check";

    static final int CHECK_LENGTH = 9;

    private final List<Run> runs;
    private final SortedSet<String> metrics = new TreeSet<>();
    private final StringBuilder text = new StringBuilder();

    ResultsCsv(List<Run> runs) {
        this.runs = new ArrayList<>(runs);
        runs.forEach(run -> metrics.addAll(run.metrics().keySet()));
        formatAll();
    }

    /** Rounds to what a spreadsheet shows, and so saves, without loss. Whole numbers keep every digit. */
    static double storable(double value) {
        if (Math.abs(value) >= 1e6) {
            return Math.rint(value);
        }
        return BigDecimal.valueOf(value)
                .round(new MathContext(7))
                .setScale(7, RoundingMode.HALF_EVEN)
                .doubleValue();
    }

    /** Only a run that brings a new column makes the earlier rows be formatted again. */
    void add(Run run) {
        runs.add(run);
        if (metrics.addAll(run.metrics().keySet())) {
            formatAll();
        } else {
            appendRow(run);
        }
    }

    List<Run> runs() {
        return List.copyOf(runs);
    }

    String text() {
        return text.toString();
    }

    private void formatAll() {
        text.setLength(0);
        var header = new ArrayList<>(LABELS);
        header.addAll(metrics);
        header.add(CHECK);
        appendLine(header);
        runs.forEach(this::appendRow);
    }

    private void appendRow(Run run) {
        var row = new ArrayList<>(labels(run));
        row.add(run.note());
        for (String metric : metrics) {
            Double value = run.metrics().get(metric);
            row.add(value == null ? "" : plain(value));
        }
        row.add(check(run));
        appendLine(row);
    }

    private void appendLine(List<String> cells) {
        text.append(CSVFormat.DEFAULT.format(cells.toArray())).append('\n');
    }

    /** One line that no spreadsheet takes for a formula. */
    static String inert(String note) {
        return note.strip().replaceAll("\\s+", " ").replaceFirst("^[=+@-]", "'$0");
    }

    private static List<String> labels(Run run) {
        return List.of(
                Integer.toString(run.number()),
                run.experiment(),
                run.stage(),
                run.point().toString(),
                run.contestant(),
                Integer.toString(run.repetition()),
                run.status().toString(),
                run.settings().toString());
    }

    private static String plain(double value) {
        return BigDecimal.valueOf(value).stripTrailingZeros().toPlainString();
    }

    /** Starts with a letter, so that a spreadsheet leaves it as text. */
    static String check(Run run) {
        var row = new StringBuilder(String.join(",", labels(run)));
        run.metrics()
                .forEach((name, value) ->
                        row.append(',').append(name).append('=').append(plain(value)));
        return ("x" + DigestUtils.sha256Hex(row.toString())).substring(0, CHECK_LENGTH);
    }
}
