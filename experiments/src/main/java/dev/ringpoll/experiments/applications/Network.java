package dev.ringpoll.experiments.applications;

import dev.ringpoll.IoRuntime;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.experiments.serve.Runtimes;
import dev.ringpoll.experiments.serve.ServerRules;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Map;
import java.util.concurrent.ThreadFactory;
import javax.net.ServerSocketFactory;
import javax.net.SocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * A contestant as a library sees it.
 *
 * @param runtime null for the JDK's own sockets
 */
public record Network(
        SocketFactory sockets,
        ServerSocketFactory listeners,
        ThreadFactory threads,
        @Nullable IoRuntime runtime) implements AutoCloseable {

    static final InetAddress LOOPBACK = InetAddress.ofLiteral("127.0.0.1");

    public static Network start(Settings settings) throws IOException {
        if (!ServerRules.usesRuntime(settings)) {
            return new Network(
                    SocketFactory.getDefault(), ServerSocketFactory.getDefault(), Runtimes.jdkThreads(settings), null);
        }
        IoRuntime io = Runtimes.start(settings);
        return new Network(io.socketFactory(), io.serverSocketFactory(), io.threadFactory(), io);
    }

    /** Connects to a port of this machine, with TCP_NODELAY. */
    Socket connect(int port) throws IOException {
        Socket socket = sockets.createSocket(LOOPBACK, port);
        socket.setTcpNoDelay(true);
        return socket;
    }

    public Map<String, Long> counters() {
        return runtime == null ? Map.of() : Runtimes.counters(runtime);
    }

    @Override
    public void close() {
        if (runtime != null) {
            runtime.close();
        }
    }
}
