package dev.ringpoll.experiments.load;

import dev.ringpoll.experiments.host.Kernel;
import dev.ringpoll.linux.Abi;
import dev.ringpoll.linux.Syscalls;
import java.io.IOException;
import java.io.Serializable;
import java.lang.foreign.Arena;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.commons.io.function.IOFunction;

/**
 * Connections to an echo or HTTP server, driven by one pinned thread for each CPU. Load comes in {@linkplain Phase phases};
 * between them the connections are open and silent. A server that stalls, drops, corrupts or dies ends a phase with an
 * {@link IOException}, after which the generator can only be closed.
 */
public final class LoadGenerator implements Load {
    /**
     * Descriptors reserved for the JVM, its jars, rings and the listener, in the generator's or the server's process.
     */
    private static final int SPARE_DESCRIPTORS = 200;

    private final Arena arena = Arena.ofShared();
    private final List<Worker> workers = new ArrayList<>();
    private final List<ExecutorService> threads = new ArrayList<>();

    /**
     * Where and how the generator runs.
     *
     * @param ownsCpus whether the server runs elsewhere, so that the generator need not sleep
     * @param replyTimeout how long the server may be silent while requests are unanswered
     */
    public record Conditions(List<Integer> cpus, boolean ownsCpus, Duration replyTimeout, long seed)
            implements Serializable {}

    private LoadGenerator() {}

    /** @throws IllegalArgumentException if a process cannot hold this many connections */
    public static void checkDescriptorLimit(int connections) {
        int needed = connections + SPARE_DESCRIPTORS;
        long limit = Kernel.descriptorLimit();
        if (needed > limit) {
            throw new IllegalArgumentException(connections + " connections need " + needed
                    + " descriptors, but the limit is " + limit + "; raise it with 'ulimit -n " + needed
                    + "' or use fewer connections");
        }
    }

    /** How many generators with this many connections each a process can hold together; at least one. */
    public static int maxConcurrentGenerators(int connections, long descriptorLimit) {
        // Each also has an epoll instance for each thread, and pipes to its server.
        return Math.clamp((descriptorLimit - SPARE_DESCRIPTORS) / (connections + SPARE_DESCRIPTORS / 4), 1, 1024);
    }

    /** Returns when the server has answered on every connection. */
    public static LoadGenerator connect(InetSocketAddress target, LoadSpec spec, Conditions conditions)
            throws IOException, InterruptedException {
        checkDescriptorLimit(spec.connections());
        LoadGenerator generator = new LoadGenerator();
        try {
            generator.start(target, spec, conditions);
            return generator;
        } catch (IOException | InterruptedException | RuntimeException e) {
            generator.close();
            throw e;
        }
    }

    @Override
    public Phase run(Duration length) throws IOException, InterruptedException {
        return phase(worker -> worker.run(length.toNanos()));
    }

    @Override
    public Phase runClosedLoop(int inFlight, Duration length) throws IOException, InterruptedException {
        return phase(worker -> worker.runClosedLoop(inFlight, length.toNanos()));
    }

    private Phase phase(IOFunction<Worker, Phase> job) throws IOException, InterruptedException {
        return await(onEveryThread(job)).stream().reduce(Phase::merge).orElseThrow();
    }

    private void start(InetSocketAddress target, LoadSpec spec, Conditions conditions)
            throws IOException, InterruptedException {
        int count = Math.min(conditions.cpus().size(), spec.active());
        HttpExchange http = spec.isHttp() ? new HttpExchange(spec.http()) : null;
        int firstId = 0;
        for (int i = 0; i < count; i++) {
            LoadSpec part = spec.part(i, count);
            workers.add(new Worker(target, part, firstId, conditions, http, arena));
            threads.add(Executors.newSingleThreadExecutor(
                    Thread.ofPlatform().name("load-generator").daemon().factory()));
            firstId += part.connections();
        }
        await(onEveryThread(worker -> {
            Kernel.pinThisThread(List.of(conditions.cpus().get(workers.indexOf(worker))));
            // By default the kernel may end a sleep 50 microseconds late.
            Syscalls.call(Abi.SYS_prctl, Abi.PR_SET_TIMERSLACK, 1, 0);
            worker.connectAll();
            return worker;
        }));
    }

    private <T> List<Future<T>> onEveryThread(IOFunction<Worker, T> job) {
        List<Future<T>> results = new ArrayList<>();
        for (int i = 0; i < workers.size(); i++) {
            Worker worker = workers.get(i);
            results.add(threads.get(i).submit(() -> job.apply(worker)));
        }
        return results;
    }

    private static <T> List<T> await(List<Future<T>> futures) throws IOException, InterruptedException {
        List<T> results = new ArrayList<>();
        try {
            for (Future<T> future : futures) {
                results.add(future.get());
            }
        } catch (ExecutionException e) {
            if (e.getCause() instanceof IOException failure) {
                throw failure;
            }
            throw new IllegalStateException("a generator thread failed", e);
        }
        return results;
    }

    @Override
    public void close() {
        threads.forEach(ExecutorService::shutdownNow);
        threads.forEach(ExecutorService::close);
        workers.forEach(Worker::close);
        arena.close();
    }
}
