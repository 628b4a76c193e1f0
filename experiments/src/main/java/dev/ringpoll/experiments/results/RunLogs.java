package dev.ringpoll.experiments.results;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ringpoll.experiments.profile.Stacks;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.HistogramLogReader;
import org.HdrHistogram.HistogramLogWriter;
import tools.jackson.databind.JsonNode;

/** The files that a run has beside its row: latencies in nanoseconds, sampled stacks, and JMH's own output. */
record RunLogs(Path folder, int run) {
    void writeLatency(List<Histogram> intervals) throws IOException {
        var bytes = new ByteArrayOutputStream();
        var log = new HistogramLogWriter(new PrintStream(bytes, true, UTF_8));
        log.outputLogFormatVersion();
        log.outputLegend();
        intervals.forEach(log::outputIntervalHistogram);
        ResultFolder.replace(latencyFile(), bytes.toByteArray());
    }

    /** Merges the intervals of a log that must hold the given number of samples. */
    Histogram readLatency(long samples) throws IOException {
        var merged = new Histogram(3);
        try (var log = new HistogramLogReader(open(latencyFile()))) {
            while (log.nextIntervalHistogram() instanceof Histogram interval) {
                merged.add(interval);
            }
        } catch (RuntimeException e) {
            throw new ResultFolderException(latencyFile(), "is cut short or is not an HdrHistogram log");
        }
        if (merged.getTotalCount() != samples) {
            throw new ResultFolderException(
                    latencyFile(),
                    "is cut short: it holds " + merged.getTotalCount() + " latencies, and results.csv says " + samples);
        }
        return merged;
    }

    void writeStacks(Stacks stacks) throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (var gzip = new GZIPOutputStream(bytes)) {
            gzip.write(stacks.toString().getBytes(UTF_8));
        }
        ResultFolder.replace(stacksFile(), bytes.toByteArray());
    }

    Stacks readStacks() throws IOException {
        InputStream gzip = open(stacksFile());
        try (var text = new GZIPInputStream(gzip)) {
            return Stacks.parse(new String(text.readAllBytes(), UTF_8));
        } catch (IOException e) {
            throw new ResultFolderException(stacksFile(), "is cut short or damaged; restore it from a copy");
        }
    }

    /** Leaves out the path of the JVM. */
    void writeJmh(String json) throws IOException {
        JsonNode benchmarks = Results.JSON.readTree(json);
        benchmarks.forEach(benchmark -> benchmark.asObject().remove("jvm"));
        ResultFolder.replace(file("jmh/%05d.json"), Results.JSON.writeValueAsString(benchmarks));
    }

    private Path latencyFile() {
        return file("latency/%05d.hlog");
    }

    private Path stacksFile() {
        return file("stacks/%05d.folded.gz");
    }

    private Path file(String pattern) {
        return folder.resolve(String.format(Locale.ROOT, pattern, run));
    }

    private static InputStream open(Path file) throws IOException {
        if (!Files.isRegularFile(file)) {
            throw new ResultFolderException(file, "is missing; copy the whole result folder");
        }
        return new ByteArrayInputStream(Files.readAllBytes(file));
    }
}
