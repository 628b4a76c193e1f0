package dev.ringpoll.experiments.report;

import dev.ringpoll.experiments.analysis.Cell;
import dev.ringpoll.experiments.analysis.Estimate;
import dev.ringpoll.experiments.analysis.Evidence;
import dev.ringpoll.experiments.model.Comparison;
import dev.ringpoll.experiments.model.Flags;
import dev.ringpoll.experiments.model.Metric;
import dev.ringpoll.experiments.model.Quantity;
import dev.ringpoll.experiments.model.Stage;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Numbers and evidence in words, the same in the terminal and on the page, and in every locale. */
final class Wording {
    static final String ABSENT = "-";

    private Wording() {}

    /** Three significant digits, but every digit before the point. */
    static String number(double value) {
        if (Math.abs(value) >= 1e12 || !Double.isFinite(value)) {
            return String.format(Locale.ROOT, "%.2e", value);
        }
        if (Math.abs(value) >= 100 || value == Math.rint(value)) {
            return String.format(Locale.ROOT, "%,d", Math.round(value));
        }
        return Math.abs(value) < 1e-4
                ? String.format(Locale.ROOT, "%.1e", value)
                : BigDecimal.valueOf(value).round(new MathContext(3)).toPlainString();
    }

    static String percent(double share) {
        return String.format(Locale.ROOT, share < 0.0995 ? "%.1f%%" : "%.0f%%", share * 100)
                .replace(".0%", "%");
    }

    static String interval(Estimate estimate) {
        return estimate.hasInterval() ? number(estimate.low()) + " to " + number(estimate.high()) : "no interval";
    }

    static String withInterval(Estimate estimate) {
        return number(estimate.value()) + (estimate.hasInterval() ? " [" + interval(estimate) + "]" : "");
    }

    /** The settings that all of a stage's points share. */
    static Flags shared(Stage stage) {
        Flags first = stage.points().getFirst();
        return first.without(first.values().keySet().stream()
                .filter(name -> !stage.points().stream()
                        .allMatch(point -> point.value(name).equals(first.value(name))))
                .toList());
    }

    /** A point by what sets it apart within its stage. */
    static String point(Stage stage, Flags point) {
        String own = point.without(shared(stage).values().keySet()).toString();
        return own.isEmpty() && stage.points().size() > 1 ? point.toString() : own;
    }

    /** A contestant, and its point if the stage has several. */
    static String cell(Stage stage, Cell cell) {
        return (cell.label() + " " + point(stage, cell.point())).strip();
    }

    static String compared(Evidence evidence) {
        Quantity quantity = evidence.comparison().quantity();
        String who = switch (quantity.form()) {
            case RATIO -> quantity.subject() + " / " + quantity.baseline();
            case GROWTH -> "growth of " + quantity.subject() + " / growth of " + quantity.baseline();
            case DIFFERENCE -> quantity.subject() + " minus " + quantity.baseline();
            case VALUE -> quantity.subject();
        };
        return quantity.metric().label() + ", " + who;
    }

    /** For the first screen, where nearly every figure is of this one metric. */
    static String brief(String text) {
        return text.replace(Metric.SERVER_CPU_US.label(), "CPU");
    }

    static String where(Evidence evidence) {
        Flags baselinePoint = evidence.comparison().quantity().baselinePoint();
        return evidence.point() + (baselinePoint == null ? "" : " against " + baselinePoint);
    }

    static String effect(Evidence evidence) {
        Estimate effect = evidence.effect();
        return effect == null ? ABSENT : number(effect.value()) + unit(evidence.comparison());
    }

    static String interval(Evidence evidence) {
        Estimate effect = evidence.effect();
        return effect == null ? ABSENT : interval(effect);
    }

    /** Such as "0.7x [0.66 to 0.74]". */
    static String effectWithInterval(Evidence evidence) {
        return evidence.effect() == null ? ABSENT : effect(evidence) + " [" + interval(evidence) + "]";
    }

    static String noiseFloor(Evidence evidence) {
        Double floor = evidence.noiseFloor();
        if (floor == null) {
            return "not measured";
        }
        // Two repetitions can put an interval's end at any power of ten, and its digits then say nothing.
        return floor > 1 ? "over 100%" : percent(floor);
    }

    /** What was expected and what came of it, such as "at most 0.5x? missed; n=5". */
    static String outcome(Evidence evidence, boolean ofTarget) {
        Comparison comparison = evidence.comparison();
        String limit = number(comparison.limit()) + unit(comparison);
        String expected = switch (comparison.expect()) {
            case LOWER -> "lower";
            case HIGHER -> "higher";
            case AT_MOST -> "at most " + limit;
            case AT_LEAST -> "at least " + limit;
        };
        String answer = switch (evidence.outcome()) {
            case HOLDS -> ofTarget ? "met" : "yes";
            case FAILS -> ofTarget ? "missed" : "no";
            case SAME -> "no difference";
            case UNDECIDED -> "undecided, " + evidence.reason();
        };
        var parts = new ArrayList<>(List.of(expected + "? " + answer));
        Estimate effect = evidence.effect();
        if (effect != null) {
            parts.add("n=" + effect.samples());
        }
        parts.addAll(evidence.marks());
        return String.join("; ", parts);
    }

    private static String unit(Comparison comparison) {
        Quantity quantity = comparison.quantity();
        return quantity.form() == Quantity.Form.RATIO || quantity.form() == Quantity.Form.GROWTH
                ? "x"
                : (" " + quantity.metric().unit()).stripTrailing();
    }
}
