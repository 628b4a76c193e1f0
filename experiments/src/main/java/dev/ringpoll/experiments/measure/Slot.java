package dev.ringpoll.experiments.measure;

import dev.ringpoll.experiments.catalog.Sizing;
import dev.ringpoll.experiments.model.Contestant;
import dev.ringpoll.experiments.model.Experiment;
import dev.ringpoll.experiments.model.Flags;
import dev.ringpoll.experiments.model.Profile;
import dev.ringpoll.experiments.model.Stage;
import dev.ringpoll.experiments.results.Manifest;
import dev.ringpoll.experiments.results.Run;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.SplittableRandom;

/** A place in the schedule, which one valid run fills. */
public record Slot(String experiment, Stage stage, Flags point, Contestant contestant, int repetition) {

    /**
     * The slots, grouped into rounds: the contestants of one point and repetition, which are measured side by side.
     * Stage by stage and repetition by repetition, with points and contestants shuffled.
     */
    public static List<List<Slot>> rounds(Experiment experiment, long seed) {
        var rounds = new ArrayList<List<Slot>>();
        var random = new Random(mix(seed, experiment.name().hashCode()));
        for (Stage stage : experiment.stages()) {
            for (int repetition = 1; repetition <= stage.repetitions(); repetition++) {
                for (Flags point : shuffled(stage.points(), random)) {
                    var round = new ArrayList<Slot>();
                    for (Contestant contestant : shuffled(stage.contestantsAt(point), random)) {
                        round.add(new Slot(experiment.name(), stage, point, contestant, repetition));
                    }
                    rounds.add(round);
                }
            }
        }
        return rounds;
    }

    public String cellKey() {
        return Manifest.key(stage, point, contestant.name());
    }

    /** Whether the last attempt at this slot succeeded. That is the one which counts. */
    boolean isFilledIn(List<Run> runs) {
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

    /** All that the bench is told, with a share of capacity turned into the given rate. */
    Flags settings(Contestant actual, long rate) {
        Flags settings = point.with(actual.settings()).without(List.of(Sizing.BY_RULE));
        return point.has(Flags.LOAD_PERCENT)
                ? settings.without(List.of(Flags.LOAD_PERCENT)).with(Flags.RATE, Long.toString(rate))
                : settings;
    }

    /** The contestants of a pair get the same seed, and so the same payloads and arrivals. */
    Trial trial(Flags settings, Profile profile, long seed) {
        long pairSeed = mix(seed, Objects.hash(experiment, stage.name(), point.toString(), repetition));
        return new Trial(
                stage.workload(),
                settings.values(),
                profile.minWarmup(),
                profile.maxWarmup(),
                profile.measuring(),
                pairSeed);
    }

    @Override
    public String toString() {
        return (experiment + "/" + stage.name() + ", " + contestant.name() + " " + point).strip();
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
