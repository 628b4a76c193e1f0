package dev.ringpoll;

import static dev.ringpoll.linux.Abi.SOCK_DGRAM;
import static dev.ringpoll.linux.Abi.SOCK_STREAM;

import dev.ringpoll.adapter.GlobalSockets;
import dev.ringpoll.adapter.RuntimeServerSocketFactory;
import dev.ringpoll.adapter.RuntimeSocketFactory;
import dev.ringpoll.descriptor.FileOpener;
import dev.ringpoll.descriptor.Handle;
import dev.ringpoll.descriptor.Handles;
import dev.ringpoll.descriptor.OpenFlags;
import dev.ringpoll.descriptor.Pollable;
import dev.ringpoll.descriptor.SocketHandle;
import dev.ringpoll.jdk.JvmRequirements;
import dev.ringpoll.jdk.Preloader;
import dev.ringpoll.linux.SocketAddresses;
import dev.ringpoll.pool.BufferPool;
import dev.ringpoll.scheduler.Scheduler;
import dev.ringpoll.spi.Backend;
import dev.ringpoll.spi.Buffers;
import dev.ringpoll.spi.Deadline;
import dev.ringpoll.spi.Descriptor;
import dev.ringpoll.thread.StackRoom;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.StandardSocketOptions;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.net.ServerSocketFactory;
import javax.net.SocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * Processors that run virtual threads and poll for their I/O, and the descriptors that they serve. Any thread may use a
 * runtime and its {@link FD}s; threads from {@link #threadFactory} do so fastest. Several runtimes can share a JVM.
 */
public final class IoRuntime implements AutoCloseable {
    /** The kernel lowers this to {@code net.core.somaxconn}. */
    private static final int LARGEST_BACKLOG = 65_535;

    private final BufferPool pool;
    private final Scheduler scheduler;
    private final BackendChoice backend;
    private final Handles handles;
    private final ThreadFactory threads;

    /** Makes a second closer wait for the first, and guards {@code closed}. */
    private final ReentrantLock closing = new ReentrantLock();

    private boolean closed;

    /**
     * The two ends of a pipe.
     *
     * @param source reads what was written to the sink
     * @param sink writes
     */
    public record Pipe(FD source, FD sink) {}

    private IoRuntime(Builder settings) throws IOException {
        scheduler = new Scheduler(
                settings.processors,
                settings.handoff,
                settings.maxSpareCarriers,
                settings.spareKeepAlive,
                settings.batchWindow);
        Buffers buffers = new Buffers(scheduler);
        pool = buffers.pool();
        threads = scheduler.newThreadFactory();
        backend = settings.backend == null
                ? BackendChoice.automatic(scheduler)
                : BackendChoice.exactly(settings.backend, scheduler);
        handles = new Handles(scheduler, buffers, backend.driver(), settings.writeBehind);
    }

    public static Builder builder() {
        return new Builder();
    }

    /** Listens on a TCP or Unix address, with the largest backlog that the system allows. */
    public FD listen(SocketAddress address) throws IOException {
        return listen(address, LARGEST_BACKLOG);
    }

    /**
     * Listens on a TCP or Unix address. A TCP listener has SO_REUSEADDR, and its connections have TCP_NODELAY. Closing
     * a Unix listener leaves its file.
     */
    public FD listen(SocketAddress address, int backlog) throws IOException {
        if (backlog < 1) {
            throw new IllegalArgumentException("a backlog must be at least 1, not " + backlog);
        }
        return openSocket(address, SOCK_STREAM, socket -> {
            if (address instanceof InetSocketAddress) {
                socket.setOption(StandardSocketOptions.SO_REUSEADDR, true);
            }
            socket.bind(address);
            socket.listen(backlog);
        });
    }

    public FD connect(SocketAddress address) throws IOException {
        return connect(address, Instant.MAX);
    }

    /** Connects to a TCP or Unix address. A TCP connection has TCP_NODELAY. The deadline ends with the call. */
    public FD connect(SocketAddress address, Instant deadline) throws IOException {
        return openSocket(address, SOCK_STREAM, socket -> {
            socket.out().setDeadline(Deadline.toEpochNanos(deadline));
            socket.connect(address);
            socket.out().setDeadline(Deadline.NONE);
            socket.refuseSelfConnection();
        });
    }

    /** Opens a UDP socket, for {@link FD#send} and {@link FD#receive}. */
    public FD bindDatagram(InetSocketAddress address) throws IOException {
        return openSocket(address, SOCK_DGRAM, socket -> socket.bind(address));
    }

    public Pipe pipe() throws IOException {
        List<Handle> ends = FileOpener.pipe(handles);
        return new Pipe(new FD(ends.getFirst()), new FD(ends.getLast()));
    }

    /**
     * Opens a file of any kind, with the options of {@code FileChannel.open} and {@link FileOption}. Opening a named
     * pipe waits for its other end, until the thread is interrupted or the runtime closed.
     */
    public FD open(Path path, OpenOption... options) throws IOException {
        return new FD(FileOpener.open(handles, path, OpenFlags.of(options)));
    }

    /** Makes virtual threads that run on this runtime's processors, as do the virtual threads that those create. */
    public ThreadFactory threadFactory() {
        return threads;
    }

    /**
     * A new executor that starts a thread from {@link #threadFactory} for each task. Closing it waits for its tasks,
     * and leaves the runtime open.
     */
    public ExecutorService executor() {
        return Executors.newThreadPerTaskExecutor(threads);
    }

    /**
     * Makes {@link java.net.Socket}s that this runtime serves. They behave as the JDK's do, not as an {@link FD}, but
     * have no urgent data and no SOCKS. Closing the runtime closes them.
     */
    public SocketFactory socketFactory() {
        return new RuntimeSocketFactory(handles);
    }

    /** Makes {@link java.net.ServerSocket}s that this runtime serves, as it does the connections they accept. */
    public ServerSocketFactory serverSocketFactory() {
        return new RuntimeServerSocketFactory(handles);
    }

    /**
     * Makes every later {@code new Socket()} and {@code new ServerSocket()} in this JVM use this runtime. The JDK
     * cannot undo that: once this runtime is closed, new sockets throw {@link java.net.SocketException} until another
     * runtime is installed.
     *
     * @throws IllegalStateException if this runtime is closed, or another one is installed and still open
     * @throws java.net.SocketException if other code has set the JVM's socket factories
     */
    public void installGlobally() throws IOException {
        GlobalSockets.install(handles);
    }

    public String backendName() {
        return backend.backend().name();
    }

    /** Why this backend runs. After {@code auto}, it includes why each preferred one was refused. */
    public String backendReason() {
        return backend.reason();
    }

    public int processors() {
        return scheduler.size();
    }

    public Stats stats() {
        List<Map<Statistic, Long>> byProcessor = IntStream.range(0, processors())
                .mapToObj(processor -> snapshot(counter -> scheduler.countOn(processor, counter)))
                .toList();
        return new Stats(
                snapshot(counter -> scheduler.countExternal(counter)
                        + gauge(counter)
                        + byProcessor.stream()
                                .mapToLong(counts -> counts.getOrDefault(counter, 0L))
                                .sum()),
                byProcessor);
    }

    /**
     * Closes every FD, and releases the carriers, rings and memory. It does not wait for users' threads, which go on
     * running on daemon threads. Open leases stay valid until they are closed.
     *
     * @throws UncheckedIOException if closing a file reported an error, or bytes that were written behind were not
     *     sent; everything is released all the same
     */
    @Override
    public void close() {
        StackRoom.require();
        closing.lock();
        try {
            if (closed) {
                return;
            }
            scheduler.beginClose();
            Optional<IOException> failure = handles.closeAll();
            // Set only now, so that a close that failed with OutOfMemoryError can be retried.
            closed = true;
            scheduler.stop();
            backend.driver().close();
            pool.close();
            if (failure.isPresent()) {
                throw new UncheckedIOException(failure.get());
            }
        } finally {
            closing.unlock();
        }
    }

    private Map<Statistic, Long> snapshot(ToLongFunction<Statistic> value) {
        return Stream.concat(Stream.of(Counter.values()), backend.backend().counters().stream())
                .collect(Collectors.toUnmodifiableMap(counter -> counter, value::applyAsLong));
    }

    private long gauge(Statistic counter) {
        long own = switch (counter) {
            case Counter.OPEN_DESCRIPTORS -> handles.size();
            case Counter.POOL_BYTES -> pool.allocatedBytes();
            case Counter.POOL_BYTES_IN_USE -> pool.bytesInUse();
            default -> 0;
        };
        return counter.isGauge() ? own + backend.driver().gauge(counter) : 0;
    }

    private FD openSocket(SocketAddress address, int type, SocketSetUp setUp) throws IOException {
        SocketHandle socket = SocketHandle.open(handles, SocketAddresses.familyOf(address), type, address);
        try {
            if (socket.kind() == Descriptor.Kind.TCP) {
                socket.setOption(StandardSocketOptions.TCP_NODELAY, true);
            }
            setUp.apply(socket);
            return new FD(socket);
        } catch (IOException | RuntimeException e) {
            Handles.closeAfterFailure(socket, e);
            throw e;
        }
    }

    private interface SocketSetUp {
        void apply(SocketHandle socket) throws IOException;
    }

    /** A runtime's settings. */
    public static final class Builder {
        private static final int MAX_PROCESSORS = 1024;
        private static final Duration LONGEST_BATCH_WINDOW = Duration.ofMillis(10);

        /** Null stands for {@code auto}. */
        private @Nullable Backend backend;

        private int processors = Math.min(Runtime.getRuntime().availableProcessors(), MAX_PROCESSORS);
        private boolean handoff = true;
        private int maxSpareCarriers = 512;
        private Duration spareKeepAlive = Duration.ofSeconds(10);
        private Duration batchWindow = Duration.ZERO;
        private boolean writeBehind;

        private Builder() {
            JvmRequirements.check();
        }

        /**
         * {@code hybrid}, {@code epoll-best}, {@code epoll}, {@code uring}, or the default {@code auto}: the first of
         * those that works.
         */
        public Builder backend(String name) {
            String plain = name.strip().toLowerCase(Locale.ROOT).replace('_', '-');
            backend = plain.equals(BackendChoice.AUTO) ? null : BackendChoice.named(plain);
            return this;
        }

        /** A backend with settings of its own. */
        public Builder backend(Backend configured) {
            backend = Objects.requireNonNull(configured);
            return this;
        }

        /** How many threads can run at once; by default, as many as there are CPUs. */
        public Builder processors(int count) {
            processors = requireRange("processors", count, 1, MAX_PROCESSORS);
            return this;
        }

        /**
         * Turns off moving a stuck processor to a spare carrier. For experiments: one stuck thread then stops others.
         */
        public Builder handoff(boolean enabled) {
            handoff = enabled;
            return this;
        }

        /**
         * How many threads may be stuck or in blocking file calls without stopping a processor; 512 by default. At the
         * bound a stuck processor serves only I/O and timers until a carrier comes free.
         */
        public Builder maxSpareCarriers(int count) {
            maxSpareCarriers = requireRange("maxSpareCarriers", count, 0, Scheduler.MAX_SPARE_CARRIERS);
            return this;
        }

        /** How long an unused spare carrier stays; 10 seconds by default. */
        public Builder spareKeepAlive(Duration time) {
            if (time.isNegative()) {
                throw new IllegalArgumentException("spareKeepAlive cannot be negative: " + time);
            }
            spareKeepAlive = time;
            return this;
        }

        /**
         * Has a processor that would sleep wait this long, up to 10 ms, before it looks for events again. That trades
         * latency for larger batches and so less CPU. It is zero by default. An idle runtime still sleeps for good.
         */
        public Builder batchWindow(Duration time) {
            if (time.isNegative() || time.compareTo(LONGEST_BATCH_WINDOW) > 0) {
                throw new IllegalArgumentException("batchWindow must be from 0 to 10 ms, not " + time);
            }
            batchWindow = time;
            return this;
        }

        /**
         * Lets a small write to a stream socket copy its bytes and return. What a processor's pass wrote to a socket
         * leaves as one send. A send that fails is thrown by the next write, flush, shutdownOutput or close. A shutdown
         * hook sends what is left when the JVM exits. It is off by default.
         */
        public Builder writeBehind(boolean enabled) {
            writeBehind = enabled;
            return this;
        }

        /**
         * Starts the runtime.
         *
         * @throws BackendUnavailableException if this machine refuses the backend
         */
        public IoRuntime start() throws IOException {
            // A processor's loop runs the scheduler's code, and that of sockets for their timers and backlogs.
            Preloader.loadClassesUsedBy(Scheduler.class);
            Preloader.loadClassesUsedBy(Pollable.class);
            IoRuntime runtime = new IoRuntime(this);
            try {
                runtime.scheduler.start(runtime.backend.driver(), runtime::close);
            } catch (IOException | RuntimeException | Error e) {
                runtime.backend.driver().close();
                throw e;
            }
            runtime.handles.flushAtExit();
            return runtime;
        }

        private static int requireRange(String name, int value, int min, int max) {
            if (value < min || value > max) {
                throw new IllegalArgumentException(name + " must be from " + min + " to " + max + ", not " + value);
            }
            return value;
        }
    }
}
