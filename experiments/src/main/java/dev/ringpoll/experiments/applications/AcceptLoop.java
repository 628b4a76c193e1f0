package dev.ringpoll.experiments.applications;

import dev.ringpoll.experiments.serve.Network;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.LongAdder;

/** Listens on a free loopback port, and gives each connection one of the contestant's threads. */
public final class AcceptLoop implements Closeable {
    private final ServerSocket listener;
    private final ThreadFactory threads;
    private final Session session;
    private final LongAdder requests = new LongAdder();

    @FunctionalInterface
    interface Session {
        /** Returns when the peer is done, having counted each request that it answered. */
        void serve(Socket socket, LongAdder requests) throws IOException;
    }

    AcceptLoop(Network network, Session session) throws IOException {
        this.listener = network.listen(new InetSocketAddress(Network.LOOPBACK, 0));
        this.threads = network.threads();
        this.session = session;
        threads.newThread(this::acceptUntilClosed).start();
    }

    public int port() {
        return listener.getLocalPort();
    }

    public long requests() {
        return requests.sum();
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }

    private void acceptUntilClosed() {
        try {
            while (true) {
                Socket socket = listener.accept();
                threads.newThread(() -> serve(socket)).start();
            }
        } catch (IOException e) {
            if (!listener.isClosed()) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private void serve(Socket socket) {
        try (socket) {
            socket.setTcpNoDelay(true);
            session.serve(socket, requests);
        } catch (IOException _) {
            // A peer that resets or vanishes ends only its own connection.
        }
    }
}
