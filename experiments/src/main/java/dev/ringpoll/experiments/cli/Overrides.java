package dev.ringpoll.experiments.cli;

import dev.ringpoll.experiments.model.Claim;
import dev.ringpoll.experiments.model.Comparison;
import dev.ringpoll.experiments.model.Contestant;
import dev.ringpoll.experiments.model.Experiment;
import dev.ringpoll.experiments.model.Quantity;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.experiments.model.Stage;
import dev.ringpoll.experiments.model.Workload;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the command line changes in the declarations. Claims move to the new points.
 *
 * @param contestants who runs; empty for all
 * @param stages which run; empty for all
 */
record Overrides(
        Map<Setting, List<String>> axes,
        Set<String> contestants,
        Set<String> stages,
        @Nullable Integer repetitions) {
    /** These make sense at every echo point, whether or not its declaration names them. */
    private static final Set<Setting> OF_ANY_ECHO_POINT = EnumSet.of(
            Setting.PROCESSORS,
            Setting.WORK_US,
            Setting.ACTIVE_PERCENT,
            Setting.DEPTH,
            Setting.REQUESTS_PER_CONNECTION,
            Setting.SKEW_PERCENT,
            Setting.SLOW_PERCENT);

    /** What the flags of {@code run} can replace. */
    static final Set<Setting> AXES = Setting.from(
            Setting.API,
            Setting.SLOW_PERCENT,
            Setting.PROCESSORS,
            Setting.SQ_ENTRIES,
            Setting.CQ_ENTRIES,
            Setting.POOL_BUFFERS,
            Setting.DIRECT,
            Setting.SIZE,
            Setting.LOAD_PERCENT);

    static final int MAX_REPETITIONS = 100;
    static final int MAX_TRIALS = 10_000;

    Overrides {
        checkRepetitions(repetitions);
        if (axes.containsKey(Setting.RATE) && axes.containsKey(Setting.LOAD_PERCENT)) {
            throw new IllegalArgumentException("--rate and --load-percent both set the offered load; give one");
        }
        requireFewEnough(axes.values().stream().mapToDouble(List::size).reduce(1, (a, b) -> a * b));
    }

    static void checkRepetitions(@Nullable Integer repetitions) {
        if (repetitions != null && (repetitions < 1 || repetitions > MAX_REPETITIONS)) {
            throw new IllegalArgumentException("--repetitions: use 1 to " + MAX_REPETITIONS + ", not " + repetitions);
        }
    }

    boolean isEmpty() {
        return axes.isEmpty() && contestants.isEmpty() && stages.isEmpty() && repetitions == null;
    }

    List<Experiment> applyTo(List<Experiment> experiments) {
        requireKnownNames(experiments);
        for (Setting axis : axes.keySet()) {
            if (experiments.stream().noneMatch(experiment -> hasAxis(experiment, axis))) {
                List<String> names = experiments.stream().map(Experiment::name).toList();
                throw new IllegalArgumentException(axis.flag() + " is not an axis of " + String.join(", ", names)
                        + " in this profile; 'ringpoll list' shows each experiment's axes");
            }
        }
        List<Experiment> changed = experiments.stream()
                .map(this::applyTo)
                .filter(experiment -> experiment.trials() > 0)
                .toList();
        requireFewEnough(changed.stream().mapToDouble(Experiment::trials).sum());
        return changed;
    }

    /** Whether some point of the experiment names the axis. */
    static boolean declares(Experiment experiment, Setting axis) {
        return experiment.stages().stream()
                .filter(stage -> stage.repetitions() > 0)
                .flatMap(stage -> stage.points().stream())
                .anyMatch(point -> names(point, axis));
    }

    private static boolean names(Settings point, Setting axis) {
        return point.has(axis) || (axis == Setting.RATE && point.has(Setting.LOAD_PERCENT));
    }

    private static boolean hasAxis(Experiment experiment, Setting axis) {
        return declares(experiment, axis) || experiment.stages().stream().anyMatch(stage -> fitsAll(stage, axis));
    }

    private static boolean fitsAll(Stage stage, Setting axis) {
        boolean runsServices = stage.points().stream().anyMatch(point -> point.has(Setting.SERVICE));
        return runsServices
                ? axis == Setting.PROCESSORS
                : OF_ANY_ECHO_POINT.contains(axis) && stage.workload() == Workload.ECHO;
    }

    private Experiment applyTo(Experiment experiment) {
        var changedStages = new ArrayList<Stage>();
        var needed = new HashSet<String>();
        // Backwards, since a stage that is kept needs the earlier ones that give it its rates and picks.
        for (Stage stage : experiment.stages().reversed()) {
            List<Contestant> kept =
                    stage.contestants().stream().filter(this::isChosen).toList();
            if (kept.isEmpty() && needed.contains(stage.name())) {
                kept = stage.contestants();
            }
            // A stage that is asked for runs even if the profile leaves it out.
            boolean asked = stages.contains(stage.name()) || needed.contains(stage.name());
            int usual = asked ? Math.max(1, stage.repetitions()) : stages.isEmpty() ? stage.repetitions() : 0;
            int times = usual == 0 ? 0 : Objects.requireNonNullElse(repetitions, usual);
            Stage changed = stage.with(kept, moved(stage, stage.points()), times);
            if (changed.trials() > 0) {
                needed.add(stage.capacityFrom());
                kept.forEach(contestant -> needed.add(contestant.bestOf()));
            }
            changedStages.addFirst(changed);
        }
        List<Claim> claims = experiment.claims().stream()
                .map(claim -> claim.with(claim.comparisons().stream()
                        .map(comparison -> moved(experiment, comparison))
                        .toList()))
                .toList();
        return new Experiment(experiment.name(), experiment.question(), changedStages, claims);
    }

    private boolean isChosen(Contestant contestant) {
        return contestants.isEmpty()
                || contestants.contains(Objects.requireNonNullElse(contestant.twinOf(), contestant.name()));
    }

    /** A comparison across points, or one about a kind of stall, is about those points and stays at them. */
    private Comparison moved(Experiment experiment, Comparison comparison) {
        Quantity quantity = comparison.quantity();
        if (quantity.baselinePoint() != null) {
            return comparison;
        }
        Stage stage = experiment.stage(quantity.stage());
        List<Settings> points = moved(stage, quantity.points()).stream()
                .filter(moved(stage, stage.points())::contains)
                .filter(point -> quantity.points().stream()
                        .anyMatch(old -> old.given(Setting.STALL).equals(point.given(Setting.STALL))))
                .toList();
        return points.isEmpty()
                ? comparison
                : new Comparison(quantity.at(points), comparison.expect(), comparison.limit());
    }

    private List<Settings> moved(Stage stage, List<Settings> declared) {
        List<Settings> points = declared;
        for (var replaced : axes.entrySet()) {
            Setting axis = replaced.getKey();
            points = points.stream()
                    .flatMap(point -> variants(stage, point, axis, replaced.getValue()).stream())
                    .distinct()
                    .toList();
        }
        List<Settings> possible = points.stream().filter(Stage::isPossible).toList();
        // With no possible point left, the bench's check says what is wrong with them.
        return possible.isEmpty() ? points : possible;
    }

    private static List<Settings> variants(Stage stage, Settings point, Setting axis, List<String> values) {
        if (!names(point, axis) && !fitsAll(stage, axis)) {
            return List.of(point);
        }
        Settings base = axis == Setting.RATE ? point.without(List.of(Setting.LOAD_PERCENT)) : point;
        return values.stream().map(value -> base.with(axis, value)).toList();
    }

    private void requireKnownNames(List<Experiment> experiments) {
        List<Stage> all = experiments.stream()
                .flatMap(experiment -> experiment.stages().stream())
                .toList();
        requireKnown("--stages", stages, all.stream().map(Stage::name));
        requireKnown(
                "--contestants",
                contestants,
                all.stream()
                        .filter(stage -> stage.repetitions() > 0 || stages.contains(stage.name()))
                        .flatMap(stage -> stage.contestants().stream())
                        .filter(contestant -> contestant.twinOf() == null)
                        .map(Contestant::name));
    }

    private static void requireKnown(String flag, Set<String> given, Stream<String> names) {
        List<String> known = names.distinct().sorted().toList();
        for (String name : given) {
            if (!known.contains(name)) {
                throw new IllegalArgumentException(
                        flag + ": '" + name + "' does not take part; choose from " + String.join(", ", known));
            }
        }
    }

    private static void requireFewEnough(double trials) {
        if (trials > MAX_TRIALS) {
            throw new IllegalArgumentException("these flags make more than the " + MAX_TRIALS
                    + " trials that one run may have; give fewer values or repetitions");
        }
    }
}
