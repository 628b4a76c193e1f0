package dev.ringpoll.experiments.run;

import dev.ringpoll.experiments.catalog.Contestant;
import dev.ringpoll.experiments.catalog.Experiment;
import dev.ringpoll.experiments.catalog.Flags;
import dev.ringpoll.experiments.catalog.Profile;
import dev.ringpoll.experiments.catalog.Sizing;
import dev.ringpoll.experiments.catalog.Stage;
import dev.ringpoll.experiments.results.Manifest;
import dev.ringpoll.experiments.results.Run;
import dev.ringpoll.experiments.trial.Trial;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.SplittableRandom;

/** A place in the schedule, which one valid run fills. */
record Slot(String experiment, Stage stage, Flags point, Contestant contestant, int repetition) {

    /**
     * Stage by stage and repetition by repetition, with points and contestants shuffled. The runs that form a pair
     * follow each other closely, so that drift in the machine hits both alike.
     */
    static List<Slot> schedule(Experiment experiment, long seed) {
        var slots = new ArrayList<Slot>();
        var random = new Random(mix(seed, experiment.name().hashCode()));
        for (Stage stage : experiment.stages()) {
            for (int repetition = 1; repetition <= stage.repetitions(); repetition++) {
                for (Flags point : shuffled(stage.points(), random)) {
                    for (Contestant contestant : shuffled(stage.contestantsAt(point), random)) {
                        slots.add(new Slot(experiment.name(), stage, point, contestant, repetition));
                    }
                }
            }
        }
        return slots;
    }

    String cellKey() {
        return Manifest.key(stage, point, contestant.name());
    }

    boolean isFilledBy(Run run) {
        return run.status() == Run.Status.OK
                && run.repetition() == repetition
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
                profile.window(),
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
