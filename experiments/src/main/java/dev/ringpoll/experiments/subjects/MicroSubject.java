package dev.ringpoll.experiments.subjects;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ringpoll.experiments.host.ChildProcess;
import dev.ringpoll.experiments.host.Kernel;
import dev.ringpoll.experiments.host.MachineTimes;
import dev.ringpoll.experiments.micro.NoOpBench;
import dev.ringpoll.experiments.model.Setting;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.regex.Pattern;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.results.format.ResultFormatFactory;
import org.openjdk.jmh.results.format.ResultFormatType;
import org.openjdk.jmh.runner.BenchmarkList;
import org.openjdk.jmh.runner.BenchmarkListEntry;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.format.OutputFormat;
import org.openjdk.jmh.runner.format.OutputFormatFactory;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** One JMH benchmark in one pinned fork. */
final class MicroSubject implements Subject {
    private static final String PACKAGE = "dev.ringpoll.experiments.micro.";
    private static final int ITERATIONS = 3;
    /** Tells our forks from any other child of this JVM. */
    private static final String FORK_MARK = "-Dringpoll.fork=jmh";

    static {
        // JMH's lock is a file in /tmp that one user creates and the next cannot open.
        System.setProperty("jmh.ignoreLock", "true");
        Runtime.getRuntime().addShutdownHook(new Thread(MicroSubject::killForks));
    }

    private final Trial trial;
    private final List<Integer> cpus;
    private final String benchmark;
    private final Map<String, String> parameters;

    /** @throws IllegalArgumentException for an unknown benchmark or parameter */
    MicroSubject(Trial trial, List<Integer> cpus) {
        this.cpus = cpus;
        this.trial = trial;
        parameters = trial.settings().without(List.of(Setting.BENCHMARK)).values();
        benchmark = trial.settings().text(Setting.BENCHMARK);
        Map<String, Set<String>> known = new TreeMap<>();
        for (BenchmarkListEntry entry : BenchmarkList.defaultList().getAll(silence(), List.of())) {
            known.put(
                    entry.getUsername().replace(PACKAGE, ""),
                    entry.getParams().orElse(Map.of()).keySet());
        }
        Set<String> expected = known.get(benchmark);
        if (expected == null) {
            throw new IllegalArgumentException("no benchmark is called '" + benchmark + "'; use " + known.keySet());
        }
        if (!expected.equals(parameters.keySet())) {
            throw new IllegalArgumentException(
                    benchmark + " takes the parameters " + expected + ", not " + parameters.keySet());
        }
        String size = parameters.get("size");
        if (size != null) {
            NoOpBench.checkSize(Integer.parseInt(size));
        }
    }

    /** JMH warms its fork itself. */
    @Override
    public void warm() {}

    @Override
    public Measurement finish(Metrics metrics) throws IOException, InterruptedException {
        ChildProcess.throwIfShuttingDown();
        MachineTimes start = MachineTimes.of(cpus);
        RunResult result = runPinned();
        metrics.put("steal_percent", MachineTimes.of(cpus).stealPercentSince(start));
        metrics.put("ns_per_op", result.getPrimaryResult().getScore());
        Result<?> allocated = result.getSecondaryResults().get("gc.alloc.rate.norm");
        if (allocated != null) {
            // The median, since JMH charges the benchmark's tear-down to the last iteration.
            metrics.put("allocated_bytes_per_op", allocated.getStatistics().getPercentile(50));
        }
        ByteArrayOutputStream json = new ByteArrayOutputStream();
        ResultFormatFactory.getInstance(ResultFormatType.JSON, new PrintStream(json, true, UTF_8))
                .writeOut(List.of(result));
        return new Measurement(metrics.toMeasurement().metrics(), List.of(), json.toString(UTF_8));
    }

    /** A fork inherits the affinity of the thread that starts it. */
    private RunResult runPinned() throws IOException, InterruptedException {
        FutureTask<RunResult> run = new FutureTask<>(() -> {
            Kernel.pinThisThread(cpus);
            return runJmh();
        });
        Thread thread = Thread.ofPlatform().daemon().name("jmh").start(run);
        try {
            return run.get();
        } catch (ExecutionException e) {
            ChildProcess.throwIfShuttingDown();
            throw new IOException(benchmark + " failed: " + rootCause(e), e);
        } finally {
            // An interrupt may come before JMH has forked.
            while (thread.isAlive()) {
                killForks();
                thread.join(20);
            }
        }
    }

    private RunResult runJmh() throws RunnerException {
        // JMH cannot tell when the JIT is done, so it warms for the middle of the allowed range.
        long warmupNanos = trial.minWarmup().plus(trial.maxWarmup()).toNanos() / 2;
        ChainedOptionsBuilder options = new OptionsBuilder()
                .include("^" + Pattern.quote(PACKAGE + benchmark) + "$")
                .forks(1)
                .jvmArgs(Jvm.FLAGS.toArray(String[]::new))
                .jvmArgsAppend(FORK_MARK)
                .warmupIterations(ITERATIONS)
                .warmupTime(TimeValue.nanoseconds(warmupNanos / ITERATIONS))
                .measurementIterations(ITERATIONS)
                .measurementTime(TimeValue.nanoseconds(trial.measuring().toNanos() / ITERATIONS))
                .timeout(TimeValue.seconds(
                        trial.maxWarmup().plus(trial.measuring()).toSeconds() + 20))
                .addProfiler(GCProfiler.class)
                .shouldFailOnError(true);
        parameters.forEach(options::param);
        return new Runner(options.build(), silence()).runSingle();
    }

    /** JMH hands a benchmark's exception on as a suppressed one. */
    private static Throwable rootCause(Throwable failure) {
        Throwable inner = failure.getCause();
        if (inner != null) {
            return rootCause(inner);
        }
        return failure.getSuppressed().length > 0 ? rootCause(failure.getSuppressed()[0]) : failure;
    }

    private static OutputFormat silence() {
        return OutputFormatFactory.createFormatInstance(
                new PrintStream(OutputStream.nullOutputStream(), false, UTF_8), VerboseMode.SILENT);
    }

    private static void killForks() {
        ProcessHandle.current()
                .children()
                .filter(child -> child.info().commandLine().orElse("").contains(FORK_MARK))
                .forEach(ProcessHandle::destroyForcibly);
    }
}
