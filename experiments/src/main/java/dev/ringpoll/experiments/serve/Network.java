package dev.ringpoll.experiments.serve;

import dev.ringpoll.Counter;
import dev.ringpoll.IoRuntime;
import dev.ringpoll.Statistic;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.spi.Backends;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ThreadFactory;
import java.util.stream.Stream;
import javax.net.ServerSocketFactory;
import javax.net.SocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * A contestant's threads and sockets: ringpoll's, or the JDK's on virtual or platform threads.
 *
 * @param runtime null for the JDK's
 */
public record Network(ThreadFactory threads, @Nullable IoRuntime runtime) implements AutoCloseable {
    public static final InetAddress LOOPBACK = InetAddress.ofLiteral("127.0.0.1");

    /** The JDK reads its parallelism once, so this must come before the JVM's first virtual thread. */
    public static Network start(Settings settings) throws IOException {
        if (ServerRules.usesRuntime(settings)) {
            IoRuntime io = Runtimes.start(settings);
            return new Network(io.threadFactory(), io);
        }
        if (settings.is(Setting.BACKEND, "threads")) {
            return new Network(Thread.ofPlatform().daemon().factory(), null);
        }
        System.setProperty("jdk.virtualThreadScheduler.parallelism", settings.text(Setting.PROCESSORS));
        return new Network(Thread.ofVirtual().factory(), null);
    }

    /** Core's counters, and those of every installed backend. */
    public static Stream<Statistic> allCounters() {
        return Stream.concat(
                Stream.of(Counter.values()),
                Backends.installed().stream()
                        .flatMap(backend -> backend.counters().stream())
                        .distinct());
    }

    public static String columnOf(Statistic counter) {
        return "count_" + counter.name().toLowerCase(Locale.ROOT);
    }

    public SocketFactory sockets() {
        return runtime == null ? SocketFactory.getDefault() : runtime.socketFactory();
    }

    public ServerSocket listen(InetSocketAddress address) throws IOException {
        ServerSocketFactory listeners =
                runtime == null ? ServerSocketFactory.getDefault() : runtime.serverSocketFactory();
        return listeners.createServerSocket(address.getPort(), Server.BACKLOG, address.getAddress());
    }

    /** Connects to a port of this machine, with TCP_NODELAY. */
    public Socket connect(int port) throws IOException {
        Socket socket = sockets().createSocket(LOOPBACK, port);
        socket.setTcpNoDelay(true);
        return socket;
    }

    /** Each of the runtime's counters as {@code count_NAME}, and each processor's share of the work. */
    public Map<String, Long> counters() {
        Map<String, Long> counters = new HashMap<>();
        if (runtime != null) {
            var stats = runtime.stats();
            stats.asMap().forEach((name, value) -> counters.put("count_" + name, value));
            for (int processor = 0; processor < runtime.processors(); processor++) {
                counters.put("threads_run_on_" + processor, stats.get(Counter.THREADS_RUN, processor));
            }
        }
        return counters;
    }

    @Override
    public void close() {
        if (runtime != null) {
            runtime.close();
        }
    }
}
