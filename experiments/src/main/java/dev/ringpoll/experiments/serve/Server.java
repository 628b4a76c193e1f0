package dev.ringpoll.experiments.serve;

import dev.ringpoll.experiments.host.SyscallFilter;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/** A contestant that listens in this JVM, and gives each connection a thread. */
public final class Server implements Closeable {
    /** The kernel caps this at {@code net.core.somaxconn}. */
    public static final int BACKLOG = 4096;

    private static final long FIRST_BACK_OFF_NANOS = 1_000_000;
    private static final long LONGEST_BACK_OFF_NANOS = 100_000_000;
    private static final long QUIET_AFTER_WARNING_NANOS = 10_000_000_000L;

    private final Network network;
    private final Handler handler;
    private final Listener listener;
    private final @Nullable StallInjector stallInjector;
    private final long addedSyscallNanos;
    private final LongAdder openConnections = new LongAdder();
    private volatile boolean closed;

    public enum Protocol {
        ECHO,
        HTTP;

        /** The one that a trial's load speaks. */
        public static Protocol of(Settings trial) {
            return trial.has(Setting.HTTP) ? HTTP : ECHO;
        }
    }

    private Server(Network network, Handler handler, Settings settings, InetSocketAddress address) throws IOException {
        this.network = network;
        this.handler = handler;
        addedSyscallNanos = settings.has(Setting.SLOW_SYSCALLS_NS)
                ? SyscallFilter.slowEveryCallBy(settings.number(Setting.SLOW_SYSCALLS_NS))
                : 0;
        listener = Listener.open(network, settings, address);
        stallInjector = settings.has(Setting.STALL) ? StallInjector.start(settings, network.threads()) : null;
        network.threads().newThread(this::acceptUntilClosed).start();
    }

    /** Gives each connection to a free loopback port to a session, which returns when the peer is done. Takes over the network. */
    public static Server start(Network network, IOConsumer<Socket> session) throws IOException {
        Handler handler = new Handler(Settings.NONE) {
            @Override
            void serve(Connection connection) throws IOException {
                session.accept(((SocketConnection) connection).socket());
            }
        };
        return new Server(network, handler, Settings.of("api=socket"), new InetSocketAddress(Network.LOOPBACK, 0));
    }

    /** @throws IllegalArgumentException if the settings do not fit together */
    public static Server start(Protocol protocol, Settings settings, InetSocketAddress address) throws IOException {
        ServerRules.check(protocol, settings);
        Network network = Network.start(settings);
        try {
            Handler handler = protocol == Protocol.ECHO ? EchoHandler.of(settings) : new HttpHandler(settings);
            return new Server(network, handler, settings, address);
        } catch (IOException | RuntimeException e) {
            network.close();
            throw e;
        }
    }

    public InetSocketAddress address() {
        return (InetSocketAddress) listener.address();
    }

    public Network network() {
        return network;
    }

    /** Totals since the start, and gauges. */
    public Map<String, Long> counters() {
        Map<String, Long> counters = network.counters();
        long open = openConnections.sum();
        counters.put("open_connections", open);
        counters.put("caller_heap_bytes", open * handler.heapBufferBytes());
        counters.put("caller_native_bytes", open * handler.nativeBufferBytes());
        counters.put("timeouts", handler.timeouts.sum());
        if (addedSyscallNanos > 0) {
            counters.put("added_syscall_ns", addedSyscallNanos);
        }
        if (stallInjector != null) {
            counters.putAll(stallInjector.counters());
        }
        return counters;
    }

    @Override
    public void close() throws IOException {
        closed = true;
        try (network;
                stallInjector) {
            listener.socket().close();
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
        Connection connection = listener.connections().get();
        try {
            network.threads().newThread(() -> serve(connection)).start();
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
}
