package dev.ringpoll.experiments.serve;

import dev.ringpoll.IoRuntime;
import dev.ringpoll.experiments.model.Settings;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;

/** The code that serves the JDK's sockets, on a runtime's {@code java.net} adapters. */
record AdapterTransport(IoRuntime io, JdkTransport sockets) implements RuntimeBacked {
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
    public InetSocketAddress address() {
        return sockets.address();
    }
}
