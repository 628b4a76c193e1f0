package dev.ringpoll.experiments.micro;

import dev.ringpoll.IoRuntime;
import java.io.IOException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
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

/** One park and one unpark, with no I/O: two virtual threads on one carrier take turns. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(ParkBench.TURNS)
@SuppressWarnings("NullAway.Init") // JMH sets parameters and calls the set-up methods.
public class ParkBench {
    static final int TURNS = 20_000;

    @Benchmark
    public void barePark(OnRuntime state) throws InterruptedException, ExecutionException {
        state.threads.takeTurns();
    }

    @Benchmark
    public void jdkPark(OnJdk state) throws InterruptedException, ExecutionException {
        state.threads.takeTurns();
    }

    @State(Scope.Benchmark)
    public static class OnRuntime {
        @Param({"epoll", "uring"})
        public String backend;

        private IoRuntime io;
        private TwoThreads threads;

        @Setup
        public void start() throws IOException {
            io = IoRuntime.builder().backend(backend).processors(1).start();
            threads = new TwoThreads(io.threadFactory());
        }

        @TearDown
        public void close() {
            io.close();
        }
    }

    @State(Scope.Benchmark)
    public static class OnJdk {
        private TwoThreads threads;

        @Setup
        public void start() {
            System.setProperty("jdk.virtualThreadScheduler.parallelism", "1");
            threads = new TwoThreads(Thread.ofVirtual().factory());
        }
    }

    /** Its two virtual threads stay parked until the fork ends. */
    private static final class TwoThreads {
        private final ExecutorService batches;
        private final Thread partner;
        /** Not null while it is the partner's turn. */
        private volatile @Nullable Thread server;

        TwoThreads(ThreadFactory threads) {
            batches = Executors.newSingleThreadExecutor(threads);
            partner = threads.newThread(this::returnEveryTurn);
            partner.start();
        }

        void takeTurns() throws InterruptedException, ExecutionException {
            batches.submit(this::giveEveryTurn).get();
        }

        private void giveEveryTurn() {
            for (int i = 0; i < TURNS / 2; i++) {
                server = Thread.currentThread();
                LockSupport.unpark(partner);
                while (server != null) {
                    LockSupport.park();
                }
            }
        }

        private void returnEveryTurn() {
            while (true) {
                Thread waiting = server;
                if (waiting != null) {
                    server = null;
                    LockSupport.unpark(waiting);
                }
                LockSupport.park();
            }
        }
    }
}
