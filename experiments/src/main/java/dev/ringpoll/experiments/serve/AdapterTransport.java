package dev.ringpoll.experiments.serve;

import dev.ringpoll.IoRuntime;
import dev.ringpoll.experiments.cli.Settings;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.Map;
import java.util.concurrent.ThreadFactory;

/** The code that serves the JDK's sockets, on a runtime's {@code java.net} adapters. */
record AdapterTransport(IoRuntime io, JdkTransport sockets) implements Transport {
    static Transport listen(Settings settings, InetSocketAddress address) throws IOException {
        IoRuntime io = Runtimes.start(settings);
        try {
            ServerSocket listener = io.serverSocketFactory()
                    .createServerSocket(address.getPort(), Server.BACKLOG, address.getAddress());
            return new AdapterTransport(io, new JdkTransport(listener, io.threadFactory(), io.backendName()));
        } catch (IOException | RuntimeException e) {
            io.close();
            throw e;
        }
    }

    @Override
    public Connection accept() throws IOException {
        return sockets.accept();
    }

    @Override
    public ThreadFactory threads() {
        return sockets.threads();
    }

    @Override
    public InetSocketAddress address() {
        return sockets.address();
    }

    @Override
    public String backend() {
        return sockets.backend();
    }

    @Override
    public String backendReason() {
        return io.backendReason();
    }

    @Override
    public Map<String, Long> counters() {
        return Runtimes.counters(io);
    }

    @Override
    public void close() {
        io.close();
    }
}
