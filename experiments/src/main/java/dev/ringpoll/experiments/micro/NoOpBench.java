package dev.ringpoll.experiments.micro;

import dev.ringpoll.uring.NoOpRing;
import java.io.IOException;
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

/** What a ring itself costs for each operation, by how many share a system call. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@SuppressWarnings("NullAway.Init") // JMH sets parameters and calls the set-up methods.
public class NoOpBench {
    private static final int NO_OPS = 4096;

    @Param({"1", "8", "64", "256"})
    public int size;

    private NoOpRing ring;

    /** Only a size that divides the operations of one invocation gives a true time for each. */
    public static void checkSize(int size) {
        if (size < 1 || NO_OPS % size != 0) {
            throw new IllegalArgumentException("a batch's size must be a power of two from 1 to " + NO_OPS);
        }
    }

    @Setup
    public void open() throws IOException {
        checkSize(size);
        ring = new NoOpRing(size);
    }

    @TearDown
    public void close() {
        ring.close();
    }

    @Benchmark
    @OperationsPerInvocation(NO_OPS)
    public void batch() throws IOException {
        for (int done = 0; done < NO_OPS; done += size) {
            ring.run(size);
        }
    }
}
