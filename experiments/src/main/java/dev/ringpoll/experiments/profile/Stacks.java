package dev.ringpoll.experiments.profile;

import dev.ringpoll.experiments.model.Metric;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Folded stacks, as flame graph tools read them.
 *
 * @param samplesByStack a stack is its frames from the outermost inwards, joined by semicolons
 */
public record Stacks(SortedMap<String, Long> samplesByStack) implements Serializable {
    /** Ends the name of a kernel frame. */
    public static final String KERNEL = "_[k]";

    /** The column that says how many samples a run's stacks hold; absent if it was not profiled. */
    public static final String SAMPLES = "profile_samples";

    private static final Pattern LINE = Pattern.compile("(.+) (\\d{1,12})");

    public static Stacks parse(String folded) throws IOException {
        var samples = new TreeMap<String, Long>();
        for (String line : folded.lines().toList()) {
            Matcher fields = LINE.matcher(line);
            if (!fields.matches()) {
                throw new IOException("a line does not end in a count of samples");
            }
            samples.merge(fields.group(1), Long.valueOf(fields.group(2)), Long::sum);
        }
        return new Stacks(samples);
    }

    public static List<String> frames(String stack) {
        return List.of(stack.split(";", -1));
    }

    public long samples() {
        return samplesByStack.values().stream().mapToLong(Long::longValue).sum();
    }

    /** Shares out a request's CPU time in proportion to the samples, by column name. */
    public Map<String, Double> split(double cpuMicros) {
        var micros = new TreeMap<String, Double>();
        micros.put(Metric.KERNEL_US.column(), 0.0);
        for (Part part : Part.values()) {
            micros.put(part.metric().column(), 0.0);
        }
        double microsPerSample = cpuMicros / samples();
        samplesByStack.forEach((stack, samples) -> {
            Part part = Classifier.partOf(frames(stack));
            micros.merge(part.metric().column(), samples * microsPerSample, Double::sum);
            if (part.isKernel()) {
                micros.merge(Metric.KERNEL_US.column(), samples * microsPerSample, Double::sum);
            }
        });
        return micros;
    }

    /** The inverse of {@link #parse}. */
    @Override
    public String toString() {
        return samplesByStack.entrySet().stream()
                .map(stack -> stack.getKey() + " " + stack.getValue() + "\n")
                .collect(Collectors.joining());
    }
}
