package dev.ringpoll.experiments.analysis;

import dev.ringpoll.experiments.analysis.Evidence.Outcome;
import dev.ringpoll.experiments.model.Comparison;
import dev.ringpoll.experiments.model.Contestant;
import dev.ringpoll.experiments.model.Experiment;
import dev.ringpoll.experiments.model.Metric;
import dev.ringpoll.experiments.model.Quantity;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.experiments.model.Stage;
import java.util.EnumSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.DoubleBinaryOperator;
import java.util.stream.Stream;

/** Estimates comparisons from an experiment's cells, and says whether each interval bears its expectation out. */
record Comparer(Experiment experiment, Cells cells) {
    /**
     * On loopback the sender pays for the receiver's softirq, so a server can look cheaper by moving work to its peer.
     * A finding on server CPU therefore stands only if the whole machine's CPU agrees.
     */
    Evidence checkedAgainstMachineCpu(Evidence evidence, double margin) {
        Quantity quantity = evidence.comparison().quantity();
        Estimate server = evidence.effect();
        if (server == null
                || evidence.outcome() == Outcome.UNDECIDED
                || quantity.metric() != Metric.SERVER_CPU_US
                || quantity.form() != Quantity.Form.RATIO) {
            return evidence;
        }
        Optional<Estimate> machine = estimate(quantity, evidence.point(), Metric.MACHINE_CPU_US);
        if (machine.isEmpty()) {
            return evidence.undecided("machine CPU was not measured");
        }
        int direction = server.direction(margin);
        int machineDirection = machine.get().direction(margin);
        boolean agrees = direction == 0
                ? machineDirection == 0 || decide(evidence.comparison(), machine.get(), margin) == evidence.outcome()
                : direction * (machine.get().value() - 1) > 0;
        return agrees ? evidence : evidence.undecided("server CPU and machine CPU disagree in direction");
    }

    /** Dropping only the pairs that have no logarithm would drop the most extreme ones, and bias the rest. */
    private static Optional<Estimate> geometricMean(Map<Integer, Double> ratios) {
        boolean defined = !ratios.isEmpty() && ratios.values().stream().allMatch(r -> r > 0 && Double.isFinite(r));
        return defined ? Optional.of(Estimate.ratio(samples(ratios))) : Optional.empty();
    }

    Evidence evaluate(Comparison comparison, Settings point, double margin) {
        Quantity quantity = comparison.quantity();
        Set<Mark> marks = EnumSet.noneOf(Mark.class);
        Stream.of(
                        cell(quantity, point, quantity.subject()),
                        cell(quantity, baselinePoint(quantity, point), quantity.baseline()))
                .flatMap(Optional::stream)
                .forEach(cell -> marks.addAll(cell.marks()));
        Double noiseFloor = noiseFloor(quantity).orElse(null);
        Estimate effect = estimate(quantity, point, quantity.metric()).orElse(null);
        if (effect == null || !effect.hasInterval()) {
            String reason = effect == null
                    ? "no runs to compare, or a zero among them"
                    : "a single repetition gives no interval";
            return new Evidence(comparison, point, effect, noiseFloor, Outcome.UNDECIDED, reason, marks);
        }
        Outcome outcome = decide(comparison, effect, margin);
        String reason = outcome == Outcome.UNDECIDED ? whyUndecided(comparison, effect) : "";
        return new Evidence(comparison, point, effect, noiseFloor, outcome, reason, marks);
    }

    private static String whyUndecided(Comparison comparison, Estimate effect) {
        boolean directional =
                comparison.expect() == Comparison.Expect.LOWER || comparison.expect() == Comparison.Expect.HIGHER;
        return directional && (effect.high() < 1 || effect.low() > 1)
                ? "the interval excludes 1, but the estimate lies inside the margin"
                : "the interval is too wide to tell";
    }

    private static Outcome decide(Comparison comparison, Estimate effect, double margin) {
        double limit = comparison.limit();
        return switch (comparison.expect()) {
            case AT_MOST -> outcome(effect.high() <= limit, effect.low() > limit);
            case AT_LEAST -> outcome(effect.low() >= limit, effect.high() < limit);
            case LOWER, HIGHER -> {
                int expected = comparison.expect() == Comparison.Expect.LOWER ? -1 : 1;
                int found = effect.direction(margin);
                yield effect.isInside(margin) ? Outcome.SAME : outcome(found == expected, found == -expected);
            }
        };
    }

    private static Outcome outcome(boolean holds, boolean fails) {
        return holds ? Outcome.HOLDS : fails ? Outcome.FAILS : Outcome.UNDECIDED;
    }

    private Optional<Estimate> estimate(Quantity quantity, Settings point, Metric metric) {
        BiFunction<Settings, String, Map<Integer, Double>> values = (where, who) -> cell(quantity, where, who)
                .<Map<Integer, Double>>map(cell -> cell.byRepetition(metric.column()))
                .orElse(Map.of());
        Settings from = baselinePoint(quantity, point);
        Map<Integer, Double> subject = values.apply(point, quantity.subject());
        Map<Integer, Double> baseline = values.apply(from, quantity.baseline());
        DoubleBinaryOperator over = (a, b) -> a / b;
        return switch (quantity.form()) {
            case VALUE -> cell(quantity, point, quantity.subject()).flatMap(cell -> cell.estimate(metric));
            case RATIO -> geometricMean(paired(subject, baseline, over));
            // This pairs the four runs of each repetition.
            case GROWTH ->
                geometricMean(paired(
                        paired(subject, values.apply(point, quantity.baseline()), over),
                        paired(values.apply(from, quantity.subject()), baseline, over),
                        over));
            case DIFFERENCE ->
                Optional.of(samples(paired(subject, baseline, (a, b) -> a - b)))
                        .filter(differences -> differences.length > 0)
                        .map(Estimate::mean);
        };
    }

    /** By repetition, for those that both sides have. */
    private static Map<Integer, Double> paired(
            Map<Integer, Double> subjects, Map<Integer, Double> baselines, DoubleBinaryOperator combine) {
        var pairs = new TreeMap<Integer, Double>();
        subjects.forEach((repetition, value) -> {
            Double partner = baselines.get(repetition);
            if (partner != null) {
                pairs.put(repetition, combine.applyAsDouble(value, partner));
            }
        });
        return pairs;
    }

    static double[] samples(Map<Integer, Double> byRepetition) {
        return byRepetition.values().stream().mapToDouble(value -> value).toArray();
    }

    /** From the stage's own twin, or else from the first twin of the experiment that measured this metric. */
    private Optional<Double> noiseFloor(Quantity quantity) {
        return Stream.concat(Stream.of(experiment.stage(quantity.stage())), experiment.stages().stream())
                .flatMap(stage -> stage.contestants().stream()
                        .flatMap(contestant -> againstItself(stage, contestant, quantity.metric()).stream()))
                .filter(Estimate::hasInterval)
                .map(self -> Math.max(self.high(), 1 / self.low()) - 1)
                .findFirst();
    }

    private Optional<Estimate> againstItself(Stage stage, Contestant twin, Metric metric) {
        return Optional.ofNullable(twin.twinOf())
                .map(original -> Quantity.ratio(stage.name(), stage.points(), metric, twin.name(), original))
                .flatMap(ratio -> estimate(ratio, stage.points().getFirst(), metric));
    }

    private Optional<Cell> cell(Quantity quantity, Settings point, String contestant) {
        return cells.find(experiment.stage(quantity.stage()), point, contestant);
    }

    private static Settings baselinePoint(Quantity quantity, Settings point) {
        return Objects.requireNonNullElse(quantity.baselinePoint(), point);
    }
}
