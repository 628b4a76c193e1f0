package dev.ringpoll.experiments.trial;

import java.util.List;
import java.util.SortedMap;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * What one trial found.
 *
 * @param metrics by column name, units included; a metric that could not be measured is absent
 * @param latencyIntervals consecutive interval histograms in nanoseconds; empty where latency has no meaning
 * @param jmhJson JMH's own output, for a micro trial
 */
public record Measurement(
        SortedMap<String, Double> metrics,
        List<Histogram> latencyIntervals,
        @Nullable String jmhJson) {}
