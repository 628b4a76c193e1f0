package dev.ringpoll.experiments.measure;

import dev.ringpoll.experiments.model.Contestant;
import dev.ringpoll.experiments.model.Experiment;
import dev.ringpoll.experiments.model.Profile;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.experiments.model.Stage;
import dev.ringpoll.experiments.results.Manifest;
import dev.ringpoll.experiments.results.ResultFolder;
import dev.ringpoll.experiments.results.Run;
import dev.ringpoll.experiments.subjects.Measurement;
import dev.ringpoll.experiments.subjects.Site;
import dev.ringpoll.experiments.subjects.Trial;
import dev.ringpoll.experiments.subjects.TrialOutcome;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** A place in the schedule, which one valid run fills. */
public record Slot(String experiment, Stage stage, Settings point, Contestant contestant, int repetition) {

    /**
     * The slots, grouped into rounds: the contestants of one point and repetition, which are measured side by side.
     * Stage by stage and repetition by repetition, with points and contestants shuffled.
     */
    public static List<List<Slot>> rounds(Experiment experiment, long seed) {
        var rounds = new ArrayList<List<Slot>>();
        var random = new Random(mix(seed, experiment.name().hashCode()));
        for (Stage stage : experiment.stages()) {
            var pointsByLoad = stage.points().stream()
                    .collect(Collectors.groupingBy(Slot::loadAt, LinkedHashMap::new, Collectors.toList()));
            for (int repetition = 1; repetition <= stage.repetitions(); repetition++) {
                for (List<Settings> points : shuffled(List.copyOf(pointsByLoad.values()), random)) {
                    var round = new ArrayList<Slot>();
                    for (Settings point : points) {
                        for (Contestant contestant : stage.contestantsAt(point)) {
                            round.add(new Slot(experiment.name(), stage, point, contestant, repetition));
                        }
                    }
                    rounds.add(shuffled(round, random));
                }
            }
        }
        return rounds;
    }

    public String cellKey() {
        return Manifest.key(stage, point, contestant.name());
    }

    /** Whether the last attempt at this slot succeeded. That is the one which counts. */
    boolean hasValidRun(List<Run> runs) {
        return runs.reversed().stream()
                .filter(this::isAttempt)
                .findFirst()
                .filter(run -> run.status() == Run.Status.OK)
                .isPresent();
    }

    private boolean isAttempt(Run run) {
        return run.repetition() == repetition
                && run.contestant().equals(contestant.name())
                && run.stage().equals(stage.name())
                && run.experiment().equals(experiment)
                && run.point().equals(point);
    }

    /** The trial's settings, with {@code load-percent} replaced by the given rate. */
    Settings settings(Contestant actual, long rate) {
        Settings settings = point.with(actual.settings());
        return point.has(Setting.LOAD_PERCENT)
                ? settings.without(List.of(Setting.LOAD_PERCENT)).with(Setting.RATE, rate)
                : settings;
    }

    /** The contestants of a pair get the same seed for their payloads and arrivals. */
    Trial trial(Settings settings, Profile profile, long seed, boolean waitsOutSteal) {
        long pairSeed =
                mix(seed, Objects.hash(experiment, stage.name(), loadAt(point).toString(), repetition));
        int maxProcessors = stage.contestantsAt(point).stream()
                .map(each -> point.with(each.settings()).number(Setting.PROCESSORS))
                .reduce(settings.number(Setting.PROCESSORS), Math::max);
        Profile.Timing timing = profile.timing(point);
        return new Trial(
                stage.workload(),
                settings,
                maxProcessors,
                timing.minWarmup(),
                timing.maxWarmup(),
                timing.measuring(),
                pairSeed,
                waitsOutSteal,
                Site.LOCAL);
    }

    /** @param peerVersion empty for ringpoll and the JDK */
    public void store(ResultFolder folder, Settings settings, TrialOutcome outcome, String peerVersion)
            throws IOException {
        Measurement found =
                outcome instanceof Measurement it ? it : new Measurement(new TreeMap<>(), List.of(), null, null);
        String note = outcome instanceof TrialOutcome.Failure(String cause) ? cause : peerVersion;
        Run.Status status = outcome instanceof Measurement ? Run.Status.OK : Run.Status.FAILED;
        var run = new Run(
                folder.nextRunNumber(),
                experiment,
                stage.name(),
                point,
                contestant.name(),
                repetition,
                status,
                settings,
                note,
                found.metrics());
        folder.append(run, found.latencyIntervals(), found.jmhJson(), found.stacks());
    }

    @Override
    public String toString() {
        return (experiment + "/" + stage.name() + ", " + contestant.name() + " " + point).strip();
    }

    /** Points that differ only in how a ring is set up are measured by turns, like contestants. */
    private static Settings loadAt(Settings point) {
        return point.without(Setting.ofUring());
    }

    private static long mix(long seed, int salt) {
        return new SplittableRandom(new SplittableRandom(seed).nextLong() + salt).nextLong();
    }

    private static <T> List<T> shuffled(List<T> items, Random random) {
        var copy = new ArrayList<>(items);
        Collections.shuffle(copy, random);
        return copy;
    }
}
