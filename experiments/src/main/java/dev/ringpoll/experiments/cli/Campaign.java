package dev.ringpoll.experiments.cli;

import dev.ringpoll.experiments.analysis.Findings;
import dev.ringpoll.experiments.host.Programs;
import dev.ringpoll.experiments.measure.Runner;
import dev.ringpoll.experiments.measure.Slot;
import dev.ringpoll.experiments.model.Experiment;
import dev.ringpoll.experiments.model.Profile;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.experiments.render.HtmlReport;
import dev.ringpoll.experiments.render.TerminalReport;
import dev.ringpoll.experiments.results.Manifest;
import dev.ringpoll.experiments.results.ResultFolder;
import dev.ringpoll.experiments.results.Results;
import dev.ringpoll.experiments.view.FolderView;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Runs some experiments of a folder one after another, and reports however it ends. */
record Campaign(Testbed testbed, ResultFolder folder, TerminalReport out, TerminalReport err, boolean printsTables) {
    private static final int FAILED = 1;
    private static final int INTERRUPTED = 130;

    /** Returns the exit status. A comparison ends at the first failure, since it then answers nothing. */
    int run(List<Manifest.Entry> entries) throws IOException {
        Results before = folder.results();
        List<Slot> slots = entries.stream()
                .flatMap(entry -> Runner.pending(before, entry).stream())
                .flatMap(List::stream)
                .toList();
        int trials = slots.size();
        Settings point = slots.isEmpty() ? Settings.NONE : slots.getFirst().point();
        Profile.Timing timing = before.manifest().profile().timing(point);
        entries.stream()
                .flatMap(entry -> entry.unavailable().values().stream())
                .distinct()
                .forEach(reason -> err.println("ringpoll: some trials are left out: " + reason));
        out.println(trials + " trials, " + (point.has(Setting.HTTP) ? "up to about " : "about ")
                + ListCommand.timeFor(trials, timing) + ", seed "
                + before.manifest().seed() + ", into " + before.folder());
        String resume =
                "ringpoll run --resume " + Programs.forShell(before.folder().toString()) + testbed.flags();
        try (var _ = new GracefulStop()) {
            int failures = 0;
            try (var progress = new Progress(err.out(), trials, timing.expectedTrial())) {
                for (Manifest.Entry entry : entries) {
                    failures += measure(entry, progress);
                    if (failures > 0 && isComparison(entry)) {
                        return FAILED;
                    }
                }
            } catch (InterruptedException e) {
                writeReport(FolderView.of(folder.results()), out);
                err.println("ringpoll: interrupted; finished runs are kept. Go on with: " + resume);
                return INTERRUPTED;
            } catch (UncheckedIOException e) {
                err.println("ringpoll: " + Objects.requireNonNull(e.getCause()).getMessage()
                        + ". Finished runs are kept. Go on with: " + resume);
                return FAILED;
            }
            FolderView whole = FolderView.of(folder.results());
            out.printAnswers(whole);
            writeReport(whole, out);
            if (failures > 0) {
                err.println(
                        "ringpoll: " + failures + " of " + trials + " trials failed. Try them again with: " + resume);
            }
            return failures > 0 ? FAILED : 0;
        }
    }

    static void writeReport(FolderView folder, TerminalReport out) throws IOException {
        Path page = folder.results().folder().resolve(Results.REPORT);
        HtmlReport.write(List.of(folder), page);
        out.println("Report: " + page);
    }

    /** Returns how many trials failed. */
    private int measure(Manifest.Entry entry, Progress progress) throws IOException, InterruptedException {
        var runner = new Runner(testbed.bench(), folder, entry);
        int failures = 0;
        for (List<Slot> round : Runner.pending(folder.results(), entry)) {
            Map<Slot, String> failed = runner.measure(round, progress.isOnSchedule());
            failures += failed.size();
            if (failures > 0 && isComparison(entry)) {
                failed.forEach((slot, cause) -> err.println(
                        "ringpoll: the contestant '" + slot.contestant().name() + "' failed: " + cause));
                return failures;
            }
            failed.forEach((slot, cause) -> err.println("FAILED " + slot + ": " + cause));
            progress.step(round.size(), entry.name());
        }
        var view = new FolderView(1, "", folder.results(), List.of(Findings.of(folder.results(), entry)))
                .experiments()
                .getFirst();
        if (isComparison(entry)) {
            out.printComparison(view);
        } else if (printsTables) {
            out.printExperiment(view);
        }
        return failures;
    }

    private static boolean isComparison(Manifest.Entry entry) {
        return entry.name().equals(Experiment.OF_COMPARE);
    }
}
