package dev.ringpoll.experiments.micro;

import dev.ringpoll.FD;
import dev.ringpoll.IoRuntime;
import dev.ringpoll.pool.Lease;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.commons.io.function.IORunnable;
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

/** Single calls on a loopback connection, with both ends on one processor. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@SuppressWarnings("NullAway.Init") // JMH sets parameters and calls the set-up methods.
public class IoBench {
    private static final int MESSAGE_BYTES = 128;
    private static final int MESSAGES_PER_REFILL = 256;
    private static final int READY_READS = 64 * MESSAGES_PER_REFILL;
    /** A round trip is two operations: each end reads and writes once. */
    private static final int ECHO_OPERATIONS = 2048;

    private static final int DEADLINE_MOVES = 200_000;

    @Param({"epoll", "uring"})
    public String backend;

    private final byte[] message = new byte[MESSAGE_BYTES];
    private final byte[] refill = new byte[MESSAGE_BYTES * MESSAGES_PER_REFILL];
    private IoRuntime io;

    /** JMH's own threads are not the scheduler's. A batch is long enough to drown the cost of passing it over. */
    private ExecutorService batches;

    private FD near;
    private FD far;
    private boolean farEndEchoes;

    @Setup
    public void connect() throws IOException {
        io = IoRuntime.builder().backend(backend).processors(1).start();
        try (FD listener = io.listen(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))) {
            near = io.connect(listener.localAddress());
            far = listener.accept();
        }
        batches = Executors.newSingleThreadExecutor(io.threadFactory());
    }

    @TearDown
    public void close() {
        batches.close();
        io.close();
    }

    /** A read whose data is already there. One write in 256 reads keeps it so. */
    @Benchmark
    @OperationsPerInvocation(READY_READS)
    public void readyRead() throws InterruptedException, ExecutionException {
        run(() -> {
            for (int i = 0; i < READY_READS; i++) {
                if (i % MESSAGES_PER_REFILL == 0) {
                    far.write(refill);
                }
                readMessage(near, message);
            }
        });
    }

    /** A read that parks, and a write. */
    @Benchmark
    @OperationsPerInvocation(ECHO_OPERATIONS)
    public void parkingEcho() throws InterruptedException, ExecutionException {
        echoAtFarEnd(() -> {
            readMessage(far, refill);
            far.write(refill, 0, MESSAGE_BYTES);
        });
        run(() -> {
            for (int i = 0; i < ECHO_OPERATIONS / 2; i++) {
                near.write(message);
                readMessage(near, message);
            }
        });
    }

    /** The same with leases, which are written out without a copy. */
    @Benchmark
    @OperationsPerInvocation(ECHO_OPERATIONS)
    public void leaseEcho() throws InterruptedException, ExecutionException {
        echoAtFarEnd(() -> echoLease(far));
        run(() -> {
            near.write(message);
            for (int i = 1; i < ECHO_OPERATIONS / 2; i++) {
                echoLease(near);
            }
            readMessage(near, message);
        });
    }

    /** Moving a deadline later as a server does, with its reading of the clock. */
    @Benchmark
    @OperationsPerInvocation(DEADLINE_MOVES)
    public void moveDeadline() throws InterruptedException, ExecutionException {
        run(() -> {
            for (int i = 0; i < DEADLINE_MOVES; i++) {
                near.setReadDeadline(Instant.now().plusSeconds(30));
            }
        });
    }

    private void run(IORunnable batch) throws InterruptedException, ExecutionException {
        batches.submit(batch.asRunnable()).get();
    }

    private void echoAtFarEnd(IORunnable echoOnce) {
        if (!farEndEchoes) {
            farEndEchoes = true;
            io.threadFactory().newThread(() -> repeatUntilClosed(echoOnce)).start();
        }
    }

    private void repeatUntilClosed(IORunnable echoOnce) {
        try {
            while (true) {
                echoOnce.run();
            }
        } catch (IOException e) {
            if (near.isOpen() && far.isOpen()) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private static void echoLease(FD fd) throws IOException {
        try (Lease lease = fd.readLease()) {
            if (lease == null) {
                throw new EOFException("the other end closed");
            }
            fd.write(lease);
        }
    }

    private static void readMessage(FD fd, byte[] into) throws IOException {
        int filled = 0;
        while (filled < MESSAGE_BYTES) {
            int length = fd.read(into, filled, MESSAGE_BYTES - filled);
            if (length < 0) {
                throw new EOFException("the other end closed");
            }
            filled += length;
        }
    }
}
