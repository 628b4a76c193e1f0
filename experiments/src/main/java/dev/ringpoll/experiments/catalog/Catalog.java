package dev.ringpoll.experiments.catalog;

import java.util.List;
import java.util.stream.Stream;

/** Every experiment. To add one, declare it in a class of its own and name it here. */
public final class Catalog {
    /** What {@code run} measures when it is given no names. */
    public static final List<String> DEFAULT_NAMES = List.of("backends", "buffers", "rings", "micro");

    /** The point of the headline figures. */
    static final String HEADLINE = "connections=256 payload=128";

    private Catalog() {}

    public static List<Experiment> all(Profile profile, int cpus) {
        return Stream.of(
                        Backends.declare(profile),
                        Buffers.declare(profile),
                        Rings.declare(profile),
                        Micro.declare(profile),
                        Peers.declare(profile),
                        Batching.declare(profile),
                        Gap.declare(profile),
                        Stalls.declare(profile),
                        Sharding.declare(profile, cpus),
                        Deadlines.declare(profile),
                        FileReads.declare(profile),
                        Parked.declare(profile),
                        Applications.declare(profile),
                        Sizing.declare(profile),
                        Defaults.declare(profile))
                .map(experiment -> profile == Profile.SMOKE ? firstPointsOnly(experiment) : experiment)
                .toList();
    }

    /** Smoke shows that things run, which needs neither a grid nor a noise floor. */
    private static Experiment firstPointsOnly(Experiment experiment) {
        return experiment.with(experiment.stages().stream()
                .map(stage -> stage.with(
                        stage.contestants().stream()
                                .filter(contestant -> contestant.twinOf() == null)
                                .toList(),
                        List.of(stage.points().getFirst()),
                        stage.repetitions()))
                .toList());
    }
}
