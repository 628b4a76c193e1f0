package dev.ringpoll.experiments.analysis;

import static dev.ringpoll.experiments.catalog.Rings.FIT;
import static dev.ringpoll.experiments.catalog.Rings.SIZES;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.ringpoll.experiments.model.Claim;
import dev.ringpoll.experiments.model.Metric;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.apache.commons.math3.stat.StatUtils;

/**
 * The smallest value of one size from which on CPU per request stays within the margin of a roomy ring's.
 *
 * @param load the point, without the size
 */
public record Knee(String contestant, Settings load, Setting size, int value) {
    public static List<Knee> of(Findings findings) {
        Map<List<Object>, List<Cell>> groups = findings.cellsOf(FIT).stream()
                .filter(cell -> cell.estimate(Metric.SERVER_CPU_US).isPresent())
                .collect(groupingBy(
                        cell -> List.of(cell.point().without(SIZES), cell.label()), LinkedHashMap::new, toList()));
        return groups.values().stream().flatMap(Knee::among).toList();
    }

    private static Stream<Knee> among(List<Cell> cells) {
        Map<Setting, NavigableMap<Integer, Double>> ladders = new EnumMap<>(Setting.class);
        for (Cell cell : cells) {
            double cost = cell.estimate(Metric.SERVER_CPU_US).orElseThrow().value();
            for (Setting size : SIZES.stream().filter(cell.point()::has).toList()) {
                ladders.computeIfAbsent(size, _ -> new TreeMap<>())
                        .put(cell.point().number(size), cost);
            }
        }
        // Every ladder's top rung is a roomy ring, so their median is a steadier level than any one of them.
        DoubleStream tops = ladders.values().stream()
                .mapToDouble(ladder -> ladder.lastEntry().getValue());
        double limit = StatUtils.percentile(tops.toArray(), 50) * (1 + Claim.COST_MARGIN);
        Cell any = cells.getFirst();
        return ladders.entrySet().stream()
                .map(it -> new Knee(any.label(), any.point().without(SIZES), it.getKey(), knee(it.getValue(), limit)));
    }

    private static int knee(NavigableMap<Integer, Double> ladder, double limit) {
        return ladder.headMap(ladder.lastKey(), false).descendingMap().entrySet().stream()
                .takeWhile(rung -> rung.getValue() <= limit)
                .mapToInt(Map.Entry::getKey)
                .min()
                .orElse(ladder.lastKey());
    }

    /** A line for each contestant and load. */
    public static List<String> describe(List<Knee> knees) {
        Map<String, String> lines = new LinkedHashMap<>();
        for (Knee knee : knees) {
            String subject = "Smallest sizes within 5% for " + knee.contestant + " at " + knee.load + ":";
            lines.put(subject, lines.getOrDefault(subject, subject) + " " + knee.size.key() + "=" + knee.value);
        }
        return List.copyOf(lines.values());
    }
}
