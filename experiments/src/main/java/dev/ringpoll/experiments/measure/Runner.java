package dev.ringpoll.experiments.measure;

import dev.ringpoll.experiments.model.Flags;
import dev.ringpoll.experiments.results.Manifest;
import dev.ringpoll.experiments.results.ResultFolder;
import dev.ringpoll.experiments.results.Results;
import dev.ringpoll.experiments.results.Run;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Measures the rounds of one experiment, and stores each as it ends. */
public final class Runner {
    /** Ctrl-C reaches a trial's databases too, and their death can be seen before this process is told. */
    private static final Duration SIGNAL_GRACE = Duration.ofMillis(100);

    private static final Measurement NOTHING = new Measurement(new TreeMap<>(), List.of(), null);

    private final Bench bench;
    private final ResultFolder folder;
    private final Resolver resolver;

    public Runner(Bench bench, ResultFolder folder, Manifest.Entry entry) {
        this.bench = bench;
        this.folder = folder;
        this.resolver = new Resolver(folder, entry);
    }

    /**
     * The rounds that lack a valid run and can have one, in the order of measuring. A round is measured again as a
     * whole, since its runs are pairs only if they took turns.
     */
    public static List<List<Slot>> pending(Results results, Manifest.Entry entry) {
        return Slot.rounds(entry.declaration(), results.manifest().seed()).stream()
                .map(round -> round.stream()
                        .filter(slot -> !entry.unavailable().containsKey(slot.cellKey()))
                        .toList())
                .filter(round -> !round.stream().allMatch(slot -> slot.isFilledIn(results.runs())))
                .toList();
    }

    /** Returns the slots that failed, each with its cause. */
    public Map<Slot, String> measure(List<Slot> round) throws IOException, InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        Manifest manifest = folder.results().manifest();
        Map<Slot, String> failures = new LinkedHashMap<>();
        Map<Slot, Trial> trials = new LinkedHashMap<>();
        for (Slot slot : round) {
            try {
                trials.put(slot, slot.trial(resolver.settings(slot), manifest.profile(), manifest.seed()));
            } catch (TrialFailedException e) {
                failures.put(slot, String.valueOf(e.getMessage()));
                store(slot, slot.point(), Run.Status.FAILED, String.valueOf(e.getMessage()), NOTHING);
            }
        }
        if (trials.isEmpty()) {
            return failures;
        }
        List<TrialOutcome> outcomes = bench.measure(List.copyOf(trials.values()));
        if (outcomes.stream().anyMatch(TrialOutcome.Failure.class::isInstance)) {
            Thread.sleep(SIGNAL_GRACE);
        }
        int next = 0;
        for (var entry : trials.entrySet()) {
            Slot slot = entry.getKey();
            Flags settings = new Flags(entry.getValue().settings());
            switch (outcomes.get(next++)) {
                case Measurement measurement ->
                    store(
                            slot,
                            settings,
                            Run.Status.OK,
                            bench.peerVersion(entry.getValue()).orElse(""),
                            measurement);
                case TrialOutcome.Failure(String cause) -> {
                    failures.put(slot, cause);
                    store(slot, settings, Run.Status.FAILED, cause, NOTHING);
                }
            }
        }
        return failures;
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
        folder.append(run, measurement.latencyIntervals(), measurement.jmhJson());
    }
}
