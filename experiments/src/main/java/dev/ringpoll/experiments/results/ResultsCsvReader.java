package dev.ringpoll.experiments.results;

import static dev.ringpoll.experiments.results.ResultsCsv.CHECK;
import static dev.ringpoll.experiments.results.ResultsCsv.CHECK_LENGTH;
import static dev.ringpoll.experiments.results.ResultsCsv.LABELS;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ringpoll.experiments.model.Settings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BOMInputStream;

/** Reads {@code results.csv}, as it was written or as a spreadsheet saved it again. */
final class ResultsCsvReader {
    private static final Pattern HEADER = Pattern.compile("(?im)^(?=.*\\bcontestant\\b).*?\\bexperiment\"? *([,;\t|])");
    private static final Pattern NUMBER = Pattern.compile("-?\\d*\\.?\\d+([eE][-+]?\\d{1,2})?");

    /** The runs, and the lines whose values are no longer those that were measured. */
    record Contents(List<Run> runs, List<Long> changedLines) {}

    private ResultsCsvReader() {}

    static Contents read(Path file) throws IOException {
        String text;
        try (var in = BOMInputStream.builder().setPath(file).get()) {
            text = IOUtils.toString(in, UTF_8);
        }
        Matcher header = HEADER.matcher(text);
        if (!header.find()) {
            throw new ResultFolderException(
                    file,
                    "has no header row with the columns run, experiment, stage; restore it, or save it as CSV in UTF-8");
        }
        long linesAbove = text.substring(0, header.start()).lines().count();
        String delimiter = header.group(1);
        CSVFormat format = CSVFormat.DEFAULT
                .builder()
                .setDelimiter(delimiter)
                .setTrim(true)
                .get();
        var runs = new ArrayList<Run>();
        var changedLines = new ArrayList<Long>();
        try (CSVParser csv = CSVParser.parse(text.substring(header.start()), format)) {
            List<String> names = List.of();
            for (CSVRecord record : csv) {
                if (names.isEmpty()) {
                    names = columnNames(file, record);
                } else if (!record.stream().allMatch(String::isEmpty)) {
                    long line = linesAbove + csv.getCurrentLineNumber();
                    var row = new Row(file, line, !delimiter.equals(","), names, record);
                    Run run = row.toRun();
                    runs.add(run);
                    if (!row.isAsMeasured(run)) {
                        changedLines.add(line);
                    }
                }
            }
        } catch (UncheckedIOException e) {
            throw new ResultFolderException(file, "is cut short or is not CSV: " + e.getMessage());
        }
        runs.sort(Comparator.comparingInt(Run::number));
        return new Contents(runs, changedLines);
    }

    private static List<String> columnNames(Path file, CSVRecord header) throws ResultFolderException {
        List<String> names = header.stream()
                .map(name -> name.toLowerCase(Locale.ROOT).replace(' ', '_'))
                .toList();
        var missing = new ArrayList<>(LABELS);
        missing.add(CHECK);
        missing.removeAll(names);
        if (!missing.isEmpty()) {
            throw new ResultFolderException(
                    file, "is cut short or has lost columns: the header lacks " + String.join(", ", missing));
        }
        for (String name : names) {
            if (!name.isEmpty() && names.indexOf(name) != names.lastIndexOf(name)) {
                throw new ResultFolderException(file, "has two columns named " + name + "; remove one");
            }
        }
        return names;
    }

    private static final class Row {
        private final Path file;
        private final long line;
        private final boolean decimalComma;
        private final Map<String, String> cells = new HashMap<>();

        Row(Path file, long line, boolean decimalComma, List<String> names, CSVRecord record) {
            this.file = file;
            this.line = line;
            this.decimalComma = decimalComma;
            for (int i = 0; i < Math.min(names.size(), record.size()); i++) {
                cells.put(names.get(i), record.get(i));
            }
        }

        String text(String column) {
            return cells.getOrDefault(column, "");
        }

        Run toRun() throws ResultFolderException {
            if (text(CHECK).length() < CHECK_LENGTH) {
                throw bad(
                        "is cut short or is not a run: its last column, check, is incomplete; remove or restore the line");
            }
            SortedMap<String, Double> metrics = new TreeMap<>();
            var notNumbers = new TreeSet<String>();
            cells.forEach((column, text) -> {
                if (!column.isEmpty() && !text.isEmpty() && !column.equals(CHECK) && !LABELS.contains(column)) {
                    parsed(column).ifPresentOrElse(value -> metrics.put(column, value), () -> notNumbers.add(column));
                }
            });
            var run = new Run(
                    (int) number("run"),
                    text("experiment"),
                    text("stage"),
                    settings("point"),
                    text("contestant"),
                    (int) number("repetition"),
                    status(),
                    settings("settings"),
                    text("note"),
                    metrics);
            // If the row is whole without them, they are somebody's remarks and not damaged metrics.
            if (!notNumbers.isEmpty() && !isAsMeasured(run)) {
                throw notANumber(notNumbers.first());
            }
            return run;
        }

        boolean isAsMeasured(Run run) {
            return ResultsCsv.check(run).equalsIgnoreCase(text(CHECK));
        }

        private OptionalDouble parsed(String column) {
            String digits = decimalComma ? text(column).replace(',', '.') : text(column);
            return NUMBER.matcher(digits).matches()
                    ? OptionalDouble.of(Double.parseDouble(digits))
                    : OptionalDouble.empty();
        }

        private double number(String column) throws ResultFolderException {
            return parsed(column).orElseThrow(() -> notANumber(column));
        }

        private ResultFolderException notANumber(String column) {
            return bad("has '" + text(column) + "' in column " + column
                    + "; write a plain number such as 1234.5, with no grouping or unit");
        }

        private Settings settings(String column) throws ResultFolderException {
            try {
                return Settings.of(text(column));
            } catch (IllegalArgumentException e) {
                throw bad("has a wrong " + column + ": " + e.getMessage());
            }
        }

        private Run.Status status() throws ResultFolderException {
            try {
                return Run.Status.valueOf(text("status").toUpperCase(Locale.ROOT));
            } catch (IllegalArgumentException e) {
                throw bad("has the status '" + text("status") + "'; it must be ok, repeated, failed or superseded");
            }
        }

        private ResultFolderException bad(String cause) {
            return new ResultFolderException(file, "line " + line + " " + cause);
        }
    }
}
