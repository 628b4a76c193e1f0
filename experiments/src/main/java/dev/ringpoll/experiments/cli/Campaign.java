package dev.ringpoll.experiments.cli;

import dev.ringpoll.experiments.analysis.Findings;
import dev.ringpoll.experiments.measure.Bench;
import dev.ringpoll.experiments.measure.Measurement;
import dev.ringpoll.experiments.measure.Runner;
import dev.ringpoll.experiments.measure.Slot;
import dev.ringpoll.experiments.model.Profile;
import dev.ringpoll.experiments.report.ComparisonReport;
import dev.ringpoll.experiments.report.HtmlReport;
import dev.ringpoll.experiments.report.Summary;
import dev.ringpoll.experiments.report.TerminalReport;
import dev.ringpoll.experiments.results.Manifest;
import dev.ringpoll.experiments.results.ResultFolder;
import dev.ringpoll.experiments.results.Results;
import java.io.Console;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;

/** Runs some experiments of a folder one after another, and reports however it ends. */
record Campaign(Bench bench, ResultFolder folder, PrintWriter out, PrintWriter err) {
    static final int FAILED = 1;
    static final int INTERRUPTED = 130;

    /** Starts the folder of a new run. */
    static ResultFolder newFolder(
            CommandSpec command, @Nullable Path out, Profile profile, @Nullable Long seed, List<Manifest.Entry> entries)
            throws IOException {
        var manifest = new Manifest(
                Manifest.FORMAT_VERSION,
                Instant.now().truncatedTo(ChronoUnit.SECONDS).toString(),
                commandWithoutFolder(command),
                profile,
                seed != null ? seed : ThreadLocalRandom.current().nextInt(1_000_000_000),
                Measurement.STEAL_LIMIT_PERCENT,
                0,
                entries);
        Path path = out != null
                ? out
                : ResultFolder.newTimestamped(Path.of("results"), LocalDateTime.now(ZoneId.systemDefault()));
        return ResultFolder.create(path, manifest);
    }

    /** Measures what it can, whatever fails. Returns the exit status. */
    int run(List<Manifest.Entry> entries) throws IOException {
        return run(entries, TerminalReport::print, false);
    }

    /** Stops at the first failure, since a comparison without one of its contestants answers nothing. */
    int compare(Manifest.Entry entry) throws IOException {
        return run(List.of(entry), ComparisonReport::print, true);
    }

    private int run(List<Manifest.Entry> entries, BiConsumer<Findings, PrintWriter> print, boolean stopAtFailure)
            throws IOException {
        Results before = folder.results();
        int trials = entries.stream()
                .flatMap(entry -> Runner.pending(before, entry).stream())
                .mapToInt(List::size)
                .sum();
        Duration expectedTrial = before.manifest().profile().expectedTrial();
        announce(entries, trials, expectedTrial);
        String resume = "ringpoll run --resume " + forShell(before.folder().toString());
        try (var _ = new GracefulStop()) {
            int failures = 0;
            try (var progress = new Progress(err, onTerminal(), trials, expectedTrial)) {
                for (Manifest.Entry entry : entries) {
                    var runner = new Runner(bench, folder, entry);
                    for (List<Slot> round : Runner.pending(folder.results(), entry)) {
                        progress.begin(entry.name());
                        Map<Slot, String> failed = runner.measure(round);
                        failed.forEach((slot, cause) -> progress.say(
                                stopAtFailure
                                        ? "ringpoll: the contestant '"
                                                + slot.contestant().name() + "' failed: " + cause
                                        : "FAILED " + slot + ": " + cause));
                        if (stopAtFailure && !failed.isEmpty()) {
                            return FAILED;
                        }
                        failures += failed.size();
                        progress.step(round.size());
                    }
                    progress.clear();
                    print.accept(Findings.of(folder.results(), entry), out);
                }
            } catch (InterruptedException e) {
                writeReport();
                err.println("ringpoll: interrupted; finished runs are kept. Go on with: " + resume);
                err.flush();
                return INTERRUPTED;
            }
            if (!stopAtFailure) {
                Summary.print(Findings.of(folder.results()), out);
            }
            writeReport();
            if (failures > 0) {
                err.println(
                        "ringpoll: " + failures + " of " + trials + " trials failed. Try them again with: " + resume);
            }
            return failures > 0 ? FAILED : 0;
        }
    }

    private void announce(List<Manifest.Entry> entries, int trials, Duration expectedTrial) {
        entries.stream()
                .flatMap(entry -> entry.unavailable().values().stream())
                .distinct()
                .forEach(reason -> err.println("ringpoll: some trials are left out: " + reason));
        Results results = folder.results();
        out.println(trials + " trials, about " + ListCommand.inWords(expectedTrial.multipliedBy(trials)) + ", seed "
                + results.manifest().seed() + ", into " + results.folder());
        out.flush();
        err.flush();
    }

    private void writeReport() throws IOException {
        Results results = folder.results();
        Path page = results.folder().resolve(Results.REPORT);
        HtmlReport.write(List.of(results), page);
        out.println("Report: " + page);
        out.flush();
    }

    private static String commandWithoutFolder(CommandSpec command) {
        var words = new ArrayList<>(List.of("ringpoll"));
        for (String word : command.commandLine().getParseResult().originalArgs()) {
            words.add(
                    words.getLast().equals("--out")
                            ? "DIR"
                            : forShell(word.replaceFirst("(?s)^--out=.*", "--out=DIR")));
        }
        return String.join(" ", words);
    }

    @SuppressWarnings("SystemConsoleNull") // JDK 25 went back to null when input or output is redirected.
    private static boolean onTerminal() {
        Console console = System.console();
        return console != null && console.isTerminal();
    }

    private static String forShell(String word) {
        return word.matches("[\\w./=,-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
    }
}
