package dev.ringpoll.experiments.costmodel;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import org.apache.commons.math3.linear.Array2DRowRealMatrix;
import org.apache.commons.math3.linear.ArrayRealVector;
import org.apache.commons.math3.linear.RealMatrix;
import org.apache.commons.math3.linear.RealVector;
import org.apache.commons.math3.linear.SingularValueDecomposition;

/** Finds the prices that make the relative errors at some points smallest. */
final class Regression {
    record Observation(Traffic traffic, double cpuMicros) {
        Activity activity() {
            double utilisation = traffic.rate() * cpuMicros / 1e6;
            return new Activity(traffic, utilisation < CostModel.HIGHEST_UTILISATION ? utilisation : 1);
        }

        double withoutWork() {
            return cpuMicros - traffic.workMicros();
        }
    }

    private Regression() {}

    /** No price is negative: the term with the most negative one is left out, and the others are fitted again. */
    static Map<Term, Double> prices(List<Observation> points) {
        List<Term> terms = new ArrayList<>(List.of(Term.values()));
        while (!terms.isEmpty()) {
            RealMatrix counts = new Array2DRowRealMatrix(points.size(), terms.size());
            terms.forEach(term -> counts.setColumnVector(
                    terms.indexOf(term),
                    relative(points, point -> point.activity().count(term))));
            RealVector solution = new SingularValueDecomposition(counts)
                    .getSolver()
                    .solve(relative(points, Observation::withoutWork));
            if (solution.getMinValue() >= 0) {
                Map<Term, Double> prices = new EnumMap<>(Term.class);
                terms.forEach(term -> prices.put(term, solution.getEntry(terms.indexOf(term))));
                return prices;
            }
            terms.remove(solution.getMinIndex());
        }
        throw new IllegalArgumentException("the runs cost less than the work that they were given, so no model fits");
    }

    private static RealVector relative(List<Observation> points, ToDoubleFunction<Observation> value) {
        return new ArrayRealVector(points.stream()
                .mapToDouble(point -> value.applyAsDouble(point) / point.cpuMicros)
                .toArray());
    }
}
