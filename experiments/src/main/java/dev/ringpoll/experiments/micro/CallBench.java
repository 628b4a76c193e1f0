package dev.ringpoll.experiments.micro;

import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.experiments.serve.Network;
import java.io.IOException;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Each of the {@link Calls} that a program can make, on ringpoll or on the JDK, with both ends on one processor. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@SuppressWarnings("NullAway.Init") // JMH sets parameters and calls the set-up methods.
public class CallBench {
    private static final int STEPS = 256;
    private static final int QUICK_STEPS = 32_768;
    private static final long SLICE_NANOS = 300_000_000;
    private static final int MAX_SLICES = 24;
    private static final int QUIET_SLICES = 3;
    private static final long QUIET_MILLIS = 10;

    @Param({"jdk", "epoll", "epoll-best", "hybrid", "uring"})
    public String backend;

    @Param("heap-buffer")
    public String call;

    @Param("128")
    public int payload;

    private Network network;
    private ExecutorService batches;
    private Calls.Step step;

    @Setup
    public void start() throws IOException, InterruptedException, ExecutionException {
        network = Network.start(Settings.of("backend=" + backend));
        batches = Executors.newSingleThreadExecutor(
                call.equals("platform-thread") ? Thread.ofPlatform().factory() : network.threads());
        step = new Calls(network, payload).of(call);
        warm();
    }

    /** The calls need very different times to be compiled, and on one CPU the compiler's time would count as theirs. */
    private void warm() throws InterruptedException, ExecutionException {
        CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
        for (int slice = 0, quiet = 0; slice < MAX_SLICES && quiet < QUIET_SLICES; slice++) {
            long compiledMillis = compiler.getTotalCompilationTime();
            for (long end = System.nanoTime() + SLICE_NANOS; System.nanoTime() - end < 0; ) {
                step();
            }
            quiet = compiler.getTotalCompilationTime() - compiledMillis <= QUIET_MILLIS ? quiet + 1 : 0;
        }
    }

    @TearDown
    public void close() {
        batches.close();
        network.close();
    }

    @Benchmark
    @OperationsPerInvocation(STEPS)
    public void step() throws InterruptedException, ExecutionException {
        run(STEPS);
    }

    /** For calls so quick that passing a short batch to the scheduler would show in their time. */
    @Benchmark
    @OperationsPerInvocation(QUICK_STEPS)
    public void quickStep() throws InterruptedException, ExecutionException {
        run(QUICK_STEPS);
    }

    private void run(int steps) throws InterruptedException, ExecutionException {
        Callable<Calls.Step> batch = () -> {
            for (int i = 0; i < steps; i++) {
                step.run();
            }
            return step;
        };
        batches.submit(batch).get();
    }
}
