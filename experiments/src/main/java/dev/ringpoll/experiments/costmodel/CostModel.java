package dev.ringpoll.experiments.costmodel;

import java.util.Map;
import java.util.Objects;
import org.apache.commons.math3.analysis.solvers.UnivariateSolverUtils;

/**
 * @param prices in microseconds of the server's CPU
 * @param ratios what each variant costs, as a multiple of {@code epoll-best}
 */
public record CostModel(Map<Term, Double> prices, Map<Variant, Double> ratios) {
    /** Closer to 1 than this, a queue does not settle within a window, and the processor counts as saturated. */
    static final double HIGHEST_UTILISATION = 0.98;

    private static final double LOWEST_UTILISATION = 1e-12;

    public boolean knows(Variant variant) {
        return variant == Variant.URING
                ? knows(Variant.MULTISHOT) && knows(Variant.READINESS)
                : ratios.containsKey(variant);
    }

    /** Cost and batch size depend on each other through the utilisation, so this solves for that. */
    public Prediction predict(Variant variant, Traffic traffic) {
        double perMicro = traffic.rate() / 1e6;
        if (perMicro * cost(variant, new Activity(traffic, HIGHEST_UTILISATION)) >= HIGHEST_UTILISATION) {
            var saturated = new Activity(traffic, 1);
            // Just short of its capacity a processor never sleeps, so it spends all its time on what is offered.
            double cost = Math.max(cost(variant, saturated), HIGHEST_UTILISATION / perMicro);
            return new Prediction(variant, cost, 1);
        }
        double utilisation = UnivariateSolverUtils.solve(
                guess -> perMicro * cost(variant, new Activity(traffic, guess)) - guess,
                LOWEST_UTILISATION,
                HIGHEST_UTILISATION);
        var activity = new Activity(traffic, utilisation);
        return new Prediction(variant, cost(variant, activity), utilisation);
    }

    /** The most requests a second that one processor serves. */
    public double capacity(Variant variant, Traffic traffic) {
        return 1e6 / predict(variant, traffic.atRate(Double.POSITIVE_INFINITY)).cpuMicros();
    }

    private double cost(Variant variant, Activity activity) {
        Traffic traffic = activity.traffic();
        double onEpollBest = prices.entrySet().stream()
                .mapToDouble(price -> price.getValue() * activity.count(price.getKey()))
                .sum();
        return Objects.requireNonNull(ratios.get(variant.at(traffic))) * onEpollBest
                + traffic.workMicros()
                + traffic.extraSyscallMicros() * activity.syscalls(variant);
    }
}
