package dev.ringpoll.experiments.analysis;

import dev.ringpoll.experiments.catalog.Backends;
import dev.ringpoll.experiments.model.Metric;
import dev.ringpoll.experiments.model.Quantity;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.experiments.model.Stage;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;

/**
 * The offered rate from which on io_uring costs less than the strongest epoll. Between two measured rates, the ratio is
 * taken as a straight line on logarithmic axes. The interval is where the ends of the ratio's intervals cross 1.
 *
 * @param ratios io_uring's to the cheaper epoll, at each rate that both served
 */
record Crossover(Metric metric, NavigableMap<Long, Estimate> ratios) {
    /** Empty unless the findings hold a sweep, with intervals at two rates or more. */
    static Optional<Crossover> of(Findings findings, Metric metric) {
        Stage sweep = findings.stage(Backends.RATES)
                .filter(_ -> findings.experiment().name().equals("backends"))
                .orElse(null);
        if (sweep == null) {
            return Optional.empty();
        }
        NavigableMap<Long, Estimate> ratios = new TreeMap<>();
        Settings workload = sweep.points().getFirst().without(List.of(Setting.RATE));
        List<Settings> rates = sweep.points().stream()
                .filter(point -> point.without(List.of(Setting.RATE)).equals(workload))
                .toList();
        for (String epoll : List.of("epoll", "epoll-best")) {
            for (Evidence found : findings.weigh(
                    Quantity.ratio(sweep.name(), rates, metric, "uring", epoll).lower())) {
                Estimate ratio = found.effect();
                if (ratio != null && ratio.hasInterval() && !found.marks().contains(Mark.OVERLOADED)) {
                    ratios.merge(
                            (long) found.point().number(Setting.RATE), ratio, (a, b) -> a.value() > b.value() ? a : b);
                }
            }
        }
        return ratios.size() < 2 ? Optional.empty() : Optional.of(new Crossover(metric, ratios));
    }

    String describe() {
        String start = "By " + metric.label() + ", io_uring ";
        double from = staysBelowOneFrom(Estimate::low);
        double at = staysBelowOneFrom(Estimate::value);
        double to = staysBelowOneFrom(Estimate::high);
        if (to == 0) {
            return start + "is ahead of the strongest epoll at every rate from " + inWords(ratios.firstKey()) + ".";
        }
        if (Double.isInfinite(to)) {
            return start + (Double.isInfinite(from) ? "does not overtake" : "does not clearly overtake")
                    + " the strongest epoll up to " + inWords(ratios.lastKey()) + ".";
        }
        return start + "overtakes the strongest epoll at " + inWords(at) + " [" + inWords(from) + " to " + inWords(to)
                + "].";
    }

    /** Zero if it is below 1 at every rate, and infinite if it is not at the highest. */
    double staysBelowOneFrom(ToDoubleFunction<Estimate> curve) {
        Map.Entry<Long, Estimate> ahead = null;
        for (var point : ratios.descendingMap().entrySet()) {
            double here = Math.log(curve.applyAsDouble(point.getValue()));
            if (here >= 0) {
                if (ahead == null) {
                    return Double.POSITIVE_INFINITY;
                }
                double share = here / (here - Math.log(curve.applyAsDouble(ahead.getValue())));
                return point.getKey() * Math.pow((double) ahead.getKey() / point.getKey(), share);
            }
            ahead = point;
        }
        return 0;
    }

    private String inWords(double rate) {
        return rate == 0
                ? "under " + inWords(ratios.firstKey())
                : String.format(
                        Locale.ROOT,
                        "%,d/s",
                        new BigDecimal(rate).round(new MathContext(3)).longValue());
    }
}
