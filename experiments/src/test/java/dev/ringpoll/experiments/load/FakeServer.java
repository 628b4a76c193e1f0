package dev.ringpoll.experiments.load;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/** An echo server that counts what it sees, and can be told to misbehave once. */
final class FakeServer implements AutoCloseable {
    final AtomicLong bytes = new AtomicLong();
    final AtomicLong accepted = new AtomicLong();
    final AtomicLong resets = new AtomicLong();

    private final ServerSocket listener = new ServerSocket(0, 1024, InetAddress.getLoopbackAddress());
    private final Queue<Socket> sockets = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean armed = new AtomicBoolean();
    private volatile Fault fault;

    /** Takes the place of one echo. */
    interface Fault {
        void answer(Socket socket, byte[] data, int length) throws IOException, InterruptedException;
    }

    FakeServer() throws IOException {
        Thread.ofPlatform().daemon().start(this::acceptAll);
    }

    InetSocketAddress address() {
        return (InetSocketAddress) listener.getLocalSocketAddress();
    }

    void failOnce(Fault next) {
        fault = next;
        armed.set(true);
    }

    private void acceptAll() {
        try {
            while (true) {
                Socket socket = listener.accept();
                accepted.incrementAndGet();
                sockets.add(socket);
                Thread.ofPlatform().daemon().start(() -> echo(socket));
            }
        } catch (IOException _) {
            // The test is over.
        }
    }

    private void echo(Socket socket) {
        try (socket) {
            socket.setTcpNoDelay(true);
            byte[] data = new byte[8192];
            int length;
            while ((length = socket.getInputStream().read(data)) >= 0) {
                bytes.addAndGet(length);
                if (armed.getAndSet(false)) {
                    fault.answer(socket, data, length);
                } else {
                    socket.getOutputStream().write(data, 0, length);
                }
            }
        } catch (IOException | InterruptedException _) {
            resets.incrementAndGet();
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        for (Socket socket : sockets) {
            socket.close();
        }
    }
}
