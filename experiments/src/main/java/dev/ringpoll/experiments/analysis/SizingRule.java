package dev.ringpoll.experiments.analysis;

import dev.ringpoll.experiments.catalog.Sizing;
import dev.ringpoll.experiments.model.Claim;
import dev.ringpoll.experiments.model.Metric;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.commons.math3.stat.StatUtils;
import org.apache.commons.math3.stat.regression.SimpleRegression;

/**
 * Ring and pool sizes as a function of demand: the number of requests that can be ready at once.
 *
 * <p>At each measured demand, a size's knee is the smallest value from which on CPU per request stays within the margin
 * of its roomy level. The rule is a power law through the knees, raised until it covers every one of them, and rounded up
 * to a power of two.
 *
 * @param laws by the name of the setting
 */
public record SizingRule(Map<String, Law> laws) {
    /** Where a folder keeps the fit: format 1 had an experiment for it. */
    public static final List<String> EXPERIMENTS = List.of("sizing", "rings");

    private static final long LARGEST_SIZE = 32_768;
    /** Keeps a law that passes exactly through a knee from being rounded up to twice it. */
    private static final double ROUNDING_SLACK = 1e-9;
    /** A ring goes unserved for about 10 ms before it is handed off, so that much traffic can pile up. */
    private static final int PAUSES_A_SECOND = 100;

    /**
     * {@code factor * demand^exponent}.
     *
     * @param knees what it was fitted to, by demand
     */
    public record Law(double factor, double exponent, NavigableMap<Long, Long> knees) {
        static Law through(NavigableMap<Long, Long> knees) {
            var line = new SimpleRegression();
            knees.forEach((demand, knee) -> line.addData(Math.log((double) demand), Math.log((double) knee)));
            // No size needs to shrink as demand grows, or to grow faster than it; one demand shows no slope at all.
            double exponent = knees.size() < 2 ? 1 : Math.clamp(line.getSlope(), 0, 1);
            double factor = knees.entrySet().stream()
                    .mapToDouble(knee -> knee.getValue() / Math.pow((double) knee.getKey(), exponent))
                    .max()
                    .orElseThrow();
            return new Law(factor, exponent, knees);
        }

        long size(long demand) {
            long least = (long) Math.ceil(factor * Math.pow((double) demand, exponent) - ROUNDING_SLACK);
            return least <= 1 ? 1 : Math.min(Long.highestOneBit(least - 1) * 2, LARGEST_SIZE);
        }
    }

    /** Empty unless the findings have a valid run in a stage that fits the rule. */
    public static Optional<SizingRule> of(Findings findings) {
        Map<Long, List<Cell>> byDemand = findings.cellsOf(Sizing.FIT_STAGE).stream()
                .filter(cell -> cell.estimate(Metric.SERVER_CPU_US).isPresent())
                .collect(Collectors.groupingBy(cell -> demandAt(cell.point())));
        Map<Setting, NavigableMap<Long, Long>> knees = new HashMap<>();
        byDemand.forEach((demand, cells) -> kneesAmong(cells)
                .forEach((size, knee) ->
                        knees.computeIfAbsent(size, _ -> new TreeMap<>()).put(demand, knee)));
        Map<String, Law> laws = new LinkedHashMap<>();
        for (Setting size : Sizing.SIZES) {
            NavigableMap<Long, Long> found = knees.get(size);
            if (found != null) {
                laws.put(size.key(), Law.through(found));
            }
        }
        return laws.isEmpty() ? Optional.empty() : Optional.of(new SizingRule(laws));
    }

    /** The rule's CPU against the best size, on each workload that it was not fitted to. */
    public static List<Evidence> errors(Findings sizing) {
        return sizing.measured(Sizing.TEST_STAGE).stream()
                .filter(evidence -> evidence.quantity().subject().equals(Sizing.RULE))
                .toList();
    }

    /** In a closed loop every active connection can be ready at once. */
    public static long demandAt(Settings point) {
        long active = Math.max(1, point.number(Setting.CONNECTIONS, 1) * point.number(Setting.ACTIVE_PERCENT) / 100);
        return point.has(Setting.RATE) ? demand(active, point.number(Setting.RATE, 1)) : active;
    }

    /** The demand on a ring with these connections, at so many requests a second. */
    public static long demand(long connections, long rate) {
        return Math.min(connections, Math.ceilDiv(rate, PAUSES_A_SECOND));
    }

    /** The settings for a demand. A size that the fit did not reach is left to its default. */
    public Settings sizes(long demand) {
        Settings sizes = Settings.NONE;
        for (var law : laws.entrySet()) {
            Setting size = Setting.named(law.getKey());
            long floor = size == Setting.CQ_ENTRIES ? sizes.number(Setting.SQ_ENTRIES) : 1;
            sizes = sizes.with(size, Math.max(floor, law.getValue().size(demand)));
        }
        return sizes;
    }

    public long leastDemand() {
        return laws.values().stream()
                .mapToLong(law -> law.knees.firstKey())
                .max()
                .orElseThrow();
    }

    public long mostDemand() {
        return laws.values().stream()
                .mapToLong(law -> law.knees.lastKey())
                .min()
                .orElseThrow();
    }

    /** A line for each law. */
    public List<String> describe() {
        return laws.entrySet().stream()
                .map(law -> String.format(
                        Locale.ROOT,
                        "%s >= %.3g * demand^%.2f, from the smallest sizes that cost under %.0f%% more: %s",
                        law.getKey(),
                        law.getValue().factor,
                        law.getValue().exponent,
                        100 * Claim.COST_MARGIN,
                        law.getValue().knees.entrySet().stream()
                                .map(knee -> knee.getValue() + " at " + knee.getKey())
                                .collect(Collectors.joining(", "))))
                .toList();
    }

    private static Map<Setting, Long> kneesAmong(List<Cell> cells) {
        Map<Setting, NavigableMap<Long, Double>> ladders = new HashMap<>();
        for (Cell cell : cells) {
            double cost = cell.estimate(Metric.SERVER_CPU_US).orElseThrow().value();
            Sizing.SIZES.stream()
                    .filter(cell.point()::has)
                    .forEach(size -> ladders.computeIfAbsent(size, _ -> new TreeMap<>())
                            .put((long) cell.point().number(size), cost));
        }
        // Every ladder's top rung is the same roomy ring, so their median is a steadier level than any one of them.
        double roomy = StatUtils.percentile(
                ladders.values().stream()
                        .mapToDouble(ladder -> ladder.lastEntry().getValue())
                        .toArray(),
                50);
        Map<Setting, Long> knees = new HashMap<>();
        ladders.forEach((size, ladder) -> knees.put(size, knee(ladder, roomy)));
        return knees;
    }

    private static long knee(NavigableMap<Long, Double> ladder, double roomy) {
        long knee = ladder.lastKey();
        for (var rung : ladder.headMap(knee, false).descendingMap().entrySet()) {
            if (rung.getValue() > roomy * (1 + Claim.COST_MARGIN)) {
                break;
            }
            knee = rung.getKey();
        }
        return knee;
    }
}
