package dev.ringpoll.experiments.model;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a comparison estimates, once for each of its points.
 *
 * @param baselinePoint where the baseline is taken, if not at the subject's point
 */
public record Quantity(
        String stage,
        List<Flags> points,
        Metric metric,
        Form form,
        String subject,
        String baseline,
        @JsonSetter(nulls = Nulls.SET) @Nullable Flags baselinePoint) {

    public enum Form {
        RATIO,
        /** The ratio at a point, over the same ratio at the baseline point. */
        GROWTH,
        DIFFERENCE,
        VALUE
    }

    /** Only the points that agree with one of a grid's. */
    public Quantity at(String grid) {
        List<Flags> kept = points.stream()
                .filter(point -> Flags.grid(grid).stream().anyMatch(point::agreesWith))
                .toList();
        if (kept.isEmpty()) {
            throw new IllegalArgumentException("stage " + stage + " has no point with " + grid);
        }
        return at(kept);
    }

    public Quantity at(List<Flags> newPoints) {
        return new Quantity(stage, newPoints, metric, form, subject, baseline, baselinePoint);
    }

    /** Compares across points: the subject at one, the baseline at another. */
    public Quantity between(String point, String basePoint) {
        return new Quantity(
                stage,
                at(point).points,
                metric,
                form,
                subject,
                baseline,
                at(basePoint).points.getFirst());
    }

    public Comparison lower() {
        return new Comparison(this, Comparison.Expect.LOWER, 1);
    }

    public Comparison higher() {
        return new Comparison(this, Comparison.Expect.HIGHER, 1);
    }

    public Comparison atMost(double limit) {
        return new Comparison(this, Comparison.Expect.AT_MOST, limit);
    }

    public Comparison atLeast(double limit) {
        return new Comparison(this, Comparison.Expect.AT_LEAST, limit);
    }
}
