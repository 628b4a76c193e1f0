package dev.ringpoll.experiments.soak;

import dev.ringpoll.FD;
import dev.ringpoll.IoRuntime;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Requests that reach many connections at once, so that their reads are batched and their replies grouped. The servers' ends are
 * closed in the middle of the last burst.
 */
final class BurstSession {
    private static final int CONNECTIONS = 24;
    private static final int BURSTS = 10;
    private static final int TURNS_BEFORE_BURST = 100;

    private final IoRuntime io;
    private final List<FD> clients = new ArrayList<>();
    private final List<FD> servers = new ArrayList<>();

    private BurstSession(IoRuntime io) {
        this.io = io;
    }

    static void run(IoRuntime io, FD listener, Churn.Counts counts) throws IOException, InterruptedException {
        new BurstSession(io).run(listener, counts);
    }

    private void run(FD listener, Churn.Counts counts) throws IOException, InterruptedException {
        List<Future<?>> echoes = new ArrayList<>();
        while (clients.size() < CONNECTIONS) {
            clients.add(io.connect(listener.localAddress()));
            FD server = listener.accept();
            servers.add(server);
            echoes.add(io.executor().submit(() -> echo(server)));
        }
        for (int i = 0; i < BURSTS; i++) {
            expectEchoes(sendBurst());
            counts.bytes.add((long) CONNECTIONS * Long.BYTES);
        }
        sendBurst();
        Thread.yield();
        for (int i = 0; i < CONNECTIONS; i++) {
            servers.get(i).close();
            clients.get(i).close();
            try {
                echoes.get(i).get();
            } catch (ExecutionException e) {
                if (!(e.getCause() instanceof ClosedChannelException)) {
                    throw new IOException("a burst's server failed", e);
                }
            }
        }
        counts.connections.add(CONNECTIONS);
    }

    /** Each connection gets a number of its own, counting from the one that is returned. */
    private long sendBurst() throws IOException {
        // Only a processor that has been busy for a while batches.
        for (int turn = 0; turn < TURNS_BEFORE_BURST; turn++) {
            Thread.yield();
        }
        long first = ThreadLocalRandom.current().nextLong();
        for (int i = 0; i < CONNECTIONS; i++) {
            clients.get(i).write(ByteBuffer.allocate(Long.BYTES).putLong(0, first + i));
        }
        return first;
    }

    private void expectEchoes(long first) throws IOException {
        for (int i = 0; i < CONNECTIONS; i++) {
            ByteBuffer echo = ByteBuffer.allocate(2 * Long.BYTES);
            if (clients.get(i).read(echo) != Long.BYTES || echo.getLong(0) != first + i) {
                throw new IOException("wrong bytes in a burst on " + clients.get(i));
            }
        }
    }

    private static boolean echo(FD server) throws IOException {
        byte[] buffer = new byte[64];
        for (int count; (count = server.read(buffer)) > 0; ) {
            server.write(buffer, 0, count);
        }
        return true;
    }
}
