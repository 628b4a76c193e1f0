package dev.ringpoll.experiments.view;

import dev.ringpoll.experiments.analysis.Estimate;
import dev.ringpoll.experiments.analysis.Evidence;
import dev.ringpoll.experiments.analysis.Mark;
import dev.ringpoll.experiments.model.Comparison.Expect;
import dev.ringpoll.experiments.view.Check.Status;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A value or a ratio that a template prints, plots or makes a statement about. The folder may lack it. */
public final class Measure {
    private static final String ABSENT = "n/a";
    private static final char NO_BREAK = '\u00a0';

    /** Tests an expectation of the quantity. */
    interface Judge {
        Evidence of(Expect expect, double limit);
    }

    private final String name;
    private final @Nullable Estimate estimate;
    private final Set<Mark> marks;
    private final Judge judge;

    Measure(String name, @Nullable Estimate estimate, Set<Mark> marks, Judge judge) {
        this.name = name;
        this.estimate = estimate;
        this.marks = marks;
        this.judge = judge;
    }

    public boolean present() {
        return estimate != null;
    }

    public @Nullable Estimate estimate() {
        return estimate;
    }

    public Set<Mark> marks() {
        return marks;
    }

    /** In a larger unit: {@code per(1000)} turns microseconds into milliseconds. */
    public Measure per(double unit) {
        Estimate scaled = estimate == null
                ? null
                : new Estimate(
                        estimate.value() / unit, estimate.low() / unit, estimate.high() / unit, estimate.samples());
        return new Measure(name, scaled, marks, (expect, limit) -> judge.of(expect, limit * unit));
    }

    public Check lower() {
        return check(Expect.LOWER, 1, "lower");
    }

    public Check higher() {
        return check(Expect.HIGHER, 1, "higher");
    }

    public Check atMost(double limit) {
        return check(Expect.AT_MOST, limit, "at most " + number(limit));
    }

    public Check atLeast(double limit) {
        return check(Expect.AT_LEAST, limit, "at least " + number(limit));
    }

    /** For a sentence that words itself: lower, higher, either of them slightly, same, undecided or absent. */
    public String direction() {
        if (estimate == null) {
            return "absent";
        }
        return switch (judge.of(Expect.LOWER, 1).outcome()) {
            case HOLDS -> "lower";
            case FAILS -> "higher";
            case SAME -> "same";
            // The interval may exclude 1 although the ratio lies inside the margin.
            case UNDECIDED ->
                switch (judge.of(Expect.AT_MOST, 1).outcome()) {
                    case HOLDS -> "slightly lower";
                    case FAILS -> "slightly higher";
                    case SAME, UNDECIDED -> "undecided";
                };
        };
    }

    /** Without the interval. */
    public String plain() {
        return estimate == null ? ABSENT : number(estimate.value());
    }

    /** With a unit between the value and its interval. */
    public String unit(String symbol) {
        return estimate == null ? ABSENT : plain() + NO_BREAK + symbol + interval(estimate);
    }

    @Override
    public String toString() {
        return estimate == null ? ABSENT : plain() + interval(estimate);
    }

    private static String interval(Estimate estimate) {
        return estimate.hasInterval()
                ? " [" + number(estimate.low()) + "," + NO_BREAK + number(estimate.high()) + "]"
                : " (one" + NO_BREAK + "run)";
    }

    private Check check(Expect expect, double limit, String expected) {
        if (estimate == null) {
            return new Check(Status.NOT_MEASURED, name);
        }
        Evidence evidence = judge.of(expect, limit);
        Status status = switch (evidence.outcome()) {
            case HOLDS -> Status.HOLDS;
            case FAILS, SAME -> Status.CONTRADICTED;
            case UNDECIDED -> Status.UNDECIDED;
        };
        String found = toString().replace(NO_BREAK, ' ');
        String reason = evidence.reason().isEmpty() ? "" : "; " + evidence.reason();
        return new Check(status, name + ": expected " + expected + ", found " + found + reason);
    }

    /** Three significant digits from 1 upwards and two below, but every digit before the point. */
    public static String number(double value) {
        double size = Math.abs(value);
        if (size > 0 && size < 0.1) {
            return BigDecimal.valueOf(value).round(new MathContext(2)).toPlainString();
        }
        int decimals = size >= 99.95 || value == Math.rint(value) ? 0 : size >= 9.995 ? 1 : 2;
        return String.format(Locale.ROOT, "%,." + decimals + "f", value);
    }
}
