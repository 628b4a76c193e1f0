package dev.ringpoll.experiments.results;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.HistogramLogReader;
import org.HdrHistogram.HistogramLogWriter;

/** One run's latencies, as an HdrHistogram interval log in nanoseconds. */
final class LatencyLog {
    private LatencyLog() {}

    static String format(List<Histogram> intervals) {
        var bytes = new ByteArrayOutputStream();
        var log = new HistogramLogWriter(new PrintStream(bytes, true, UTF_8));
        log.outputLogFormatVersion();
        log.outputLegend();
        intervals.forEach(log::outputIntervalHistogram);
        return bytes.toString(UTF_8);
    }

    /** Merges the intervals of a log that must hold the given number of samples. */
    static Histogram read(Path file, long samples) throws IOException {
        if (!Files.isRegularFile(file)) {
            throw new ResultFolderException(file, "is missing; copy the whole result folder");
        }
        var merged = new Histogram(3);
        try (var stream = Files.newInputStream(file);
                var log = new HistogramLogReader(stream)) {
            while (log.nextIntervalHistogram() instanceof Histogram interval) {
                merged.add(interval);
            }
        } catch (RuntimeException e) {
            throw new ResultFolderException(file, "is cut short or is not an HdrHistogram log");
        }
        if (merged.getTotalCount() != samples) {
            throw new ResultFolderException(
                    file,
                    "is cut short: it holds " + merged.getTotalCount() + " latencies, and results.csv says " + samples);
        }
        return merged;
    }
}
