package dev.ringpoll.experiments.serve;

import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** An accept loop that gives each connection a thread. */
final class BlockingServer implements Server {
    private static final long FIRST_BACK_OFF_NANOS = 1_000_000;
    private static final long LONGEST_BACK_OFF_NANOS = 100_000_000;
    private static final long QUIET_AFTER_WARNING_NANOS = 10_000_000_000L;

    private final Transport transport;
    private final ThreadFactory threads;
    private final Handler handler;
    private final @Nullable Staller staller;
    private final LongAdder openConnections = new LongAdder();
    private volatile boolean closed;

    private BlockingServer(Transport transport, Handler handler, @Nullable Staller staller) {
        this.transport = transport;
        this.threads = transport.threads();
        this.handler = handler;
        this.staller = staller;
    }

    /** Takes over the transport, and closes it on failure. */
    static Server start(Transport transport, Protocol protocol, Settings settings) throws IOException {
        try {
            Handler handler = protocol == Protocol.ECHO ? EchoHandler.of(settings) : new HttpHandler(settings);
            Staller staller = settings.has(Setting.STALL) ? Staller.start(settings, transport.threads()) : null;
            BlockingServer server = new BlockingServer(transport, handler, staller);
            transport.threads().newThread(server::acceptUntilClosed).start();
            return server;
        } catch (IOException | RuntimeException e) {
            transport.close();
            throw e;
        }
    }

    private void acceptUntilClosed() {
        long backOffNanos = FIRST_BACK_OFF_NANOS;
        long quietUntil = System.nanoTime();
        while (!closed) {
            try {
                acceptOne();
                backOffNanos = FIRST_BACK_OFF_NANOS;
            } catch (IOException | OutOfMemoryError e) {
                // Out of descriptors or threads. Clients wait in the backlog until some are free again.
                if (!closed && System.nanoTime() - quietUntil >= 0) {
                    System.err.println("ringpoll: cannot accept for now, retrying: " + e.getMessage());
                    quietUntil = System.nanoTime() + QUIET_AFTER_WARNING_NANOS;
                }
                LockSupport.parkNanos(backOffNanos);
                backOffNanos = Math.min(2 * backOffNanos, LONGEST_BACK_OFF_NANOS);
            }
        }
    }

    private void acceptOne() throws IOException {
        Connection connection = transport.accept();
        try {
            threads.newThread(() -> serve(connection)).start();
        } catch (OutOfMemoryError e) {
            connection.close();
            throw e;
        }
    }

    private void serve(Connection connection) {
        openConnections.increment();
        try (connection) {
            handler.serve(connection);
        } catch (IOException _) {
            // A peer that resets or vanishes ends only its own connection.
        } finally {
            openConnections.decrement();
        }
    }

    @Override
    public InetSocketAddress address() {
        return transport.address();
    }

    @Override
    public String backend() {
        return transport.backend();
    }

    @Override
    public String backendReason() {
        return transport.backendReason();
    }

    @Override
    public Map<String, Long> counters() {
        Map<String, Long> counters = new HashMap<>(transport.counters());
        long open = openConnections.sum();
        counters.put("open_connections", open);
        counters.put("caller_heap_bytes", open * handler.heapBufferBytes());
        counters.put("caller_native_bytes", open * handler.nativeBufferBytes());
        counters.put("timeouts", handler.timeouts.sum());
        if (staller != null) {
            counters.putAll(staller.counters());
        }
        return counters;
    }

    @Override
    public void close() throws IOException {
        closed = true;
        try (transport) {
            if (staller != null) {
                staller.close();
            }
        }
    }
}
