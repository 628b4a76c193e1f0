package dev.ringpoll.experiments.run;

import dev.ringpoll.experiments.catalog.Flags;
import dev.ringpoll.experiments.results.Manifest;
import dev.ringpoll.experiments.results.ResultFolder;
import dev.ringpoll.experiments.results.Results;
import dev.ringpoll.experiments.results.Run;
import dev.ringpoll.experiments.trial.Bench;
import dev.ringpoll.experiments.trial.Measurement;
import dev.ringpoll.experiments.trial.Trial;
import dev.ringpoll.experiments.trial.TrialFailedException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.TreeMap;
import org.HdrHistogram.Histogram;

/** Measures the empty slots of one experiment, and stores each run as it ends. */
final class Runner {

    private static final int MAX_REPEATS_A_SLOT = 2;

    /** An experiment may repeat one trial in this many, so that a noisy machine cannot multiply its length. */
    private static final int TRIALS_A_REPEAT = 10;

    /** Ctrl-C reaches a trial's processes too, and their death can be seen before this process is told. */
    private static final Duration SIGNAL_GRACE = Duration.ofMillis(100);

    private static final Measurement NOTHING = new Measurement(new TreeMap<>(), List.of(), null);

    private static final String STOLEN = "too much steal time";
    private static final String COMPILING = "the JIT was at work";
    private static final String ON_SAME_SERVER = ", so the same server was measured again";

    private final Bench bench;
    private final ResultFolder folder;
    private final Manifest.Entry entry;
    private final Progress progress;
    private final Resolver resolver;

    Runner(Bench bench, ResultFolder folder, Manifest.Entry entry, Progress progress) {
        this.bench = bench;
        this.folder = folder;
        this.entry = entry;
        this.progress = progress;
        this.resolver = new Resolver(folder, entry);
    }

    /** The slots that have no valid run yet and can have one, in the order of measuring. */
    static List<Slot> pending(Results results, Manifest.Entry entry) {
        return Slot.schedule(entry.declaration(), results.manifest().seed()).stream()
                .filter(slot -> !entry.unavailable().containsKey(slot.cellKey()))
                .filter(slot -> results.runs().stream().noneMatch(slot::isFilledBy))
                .toList();
    }

    /** Returns how many trials failed. */
    int run() throws IOException, InterruptedException {
        int failures = 0;
        for (Slot slot : pending(folder.results(), entry)) {
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            progress.begin(slot);
            Flags settings = slot.point();
            try {
                settings = resolver.settings(slot);
                measure(slot, settings);
            } catch (TrialFailedException e) {
                Thread.sleep(SIGNAL_GRACE);
                store(slot, settings, Run.Status.FAILED, String.valueOf(e.getMessage()), NOTHING);
                progress.say("FAILED " + slot + ": " + e.getMessage());
                failures++;
            }
            progress.step();
        }
        return failures;
    }

    /** Steal time alone decides on a new trial, so the rule cannot favour a result. */
    private void measure(Slot slot, Flags settings) throws TrialFailedException, InterruptedException, IOException {
        Manifest manifest = folder.results().manifest();
        Trial trial = slot.trial(settings, manifest.profile(), manifest.seed());
        for (int repeats = 0; ; repeats++) {
            Measurement measurement = bench.measure(trial);
            for (Measurement window : measurement.setAside()) {
                String cause = window.stealPercent() > manifest.stealLimitPercent() ? STOLEN : COMPILING;
                store(slot, settings, Run.Status.REPEATED, cause + ON_SAME_SERVER, window);
            }
            boolean stolen = measurement.stealPercent() > manifest.stealLimitPercent();
            if (!stolen || repeats == MAX_REPEATS_A_SLOT || repeatsLeft() <= 0) {
                store(slot, settings, Run.Status.OK, bench.peerVersion(trial).orElse(""), measurement);
                return;
            }
            store(slot, settings, Run.Status.REPEATED, STOLEN, measurement);
        }
    }

    private long repeatsLeft() {
        long used = folder.results().runs().stream()
                .filter(run -> run.experiment().equals(entry.name()) && run.status() == Run.Status.REPEATED)
                .filter(run -> !run.note().endsWith(ON_SAME_SERVER))
                .count();
        return Math.ceilDiv(entry.declaration().trials(), TRIALS_A_REPEAT) - used;
    }

    private void store(Slot slot, Flags settings, Run.Status status, String note, Measurement measurement)
            throws IOException {
        var run = new Run(
                folder.nextRunNumber(),
                slot.experiment(),
                slot.stage().name(),
                slot.point(),
                slot.contestant().name(),
                slot.repetition(),
                status,
                settings,
                note,
                measurement.metrics());
        if (measurement.stacks() != null) {
            folder.putStacks(run.number(), measurement.stacks());
        }
        // Logs are most of a folder's size, and no figure reads those of a repeated run.
        List<Histogram> latency = status == Run.Status.REPEATED ? List.of() : measurement.latencyIntervals();
        folder.append(run, latency, measurement.jmhJson());
    }
}
