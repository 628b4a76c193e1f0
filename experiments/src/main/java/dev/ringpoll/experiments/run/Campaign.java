package dev.ringpoll.experiments.run;

import dev.ringpoll.experiments.analysis.Findings;
import dev.ringpoll.experiments.report.HtmlReport;
import dev.ringpoll.experiments.report.TerminalReport;
import dev.ringpoll.experiments.results.Manifest;
import dev.ringpoll.experiments.results.ResultFolder;
import dev.ringpoll.experiments.results.Results;
import dev.ringpoll.experiments.trial.Bench;
import java.io.Console;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** Runs some experiments of a folder one after another, and reports however it ends. */
record Campaign(Bench bench, ResultFolder folder, PrintWriter out, PrintWriter err) {
    static final int FAILED = 1;
    static final int INTERRUPTED = 130;

    /** Returns the exit status. */
    int run(List<Manifest.Entry> entries) throws IOException {
        Results before = folder.results();
        int trials = entries.stream()
                .mapToInt(entry -> Runner.pending(before, entry).size())
                .sum();
        Duration expectedTrial = before.manifest().profile().expectedTrial();
        announce(entries, trials, expectedTrial);
        String resume = "ringpoll run --resume " + forShell(before.folder());
        try (var _ = new GracefulStop()) {
            int failures = 0;
            try (var progress = new Progress(err, onTerminal(), trials, expectedTrial)) {
                for (Manifest.Entry entry : entries) {
                    failures += new Runner(bench, folder, entry, progress).run();
                    progress.clear();
                    TerminalReport.print(Findings.of(folder.results(), entry), out);
                }
            } catch (InterruptedException e) {
                writeReport();
                err.println("ringpoll: interrupted; finished runs are kept. Go on with: " + resume);
                err.flush();
                return INTERRUPTED;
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

    @SuppressWarnings("SystemConsoleNull") // JDK 25 went back to null when input or output is redirected.
    private static boolean onTerminal() {
        Console console = System.console();
        return console != null && console.isTerminal();
    }

    private static String forShell(Path path) {
        String text = path.toString();
        return text.matches("[\\w./-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
    }
}
