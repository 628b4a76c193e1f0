package dev.ringpoll.experiments.soak;

import dev.ringpoll.FD;
import dev.ringpoll.IoRuntime;
import dev.ringpoll.experiments.host.Kernel;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;

/**
 * One connection of a soak test, whose client sends TCP's urgent data and then a byte while the runtime is stalled. Each
 * urgent byte wakes the echo's read for nothing, and io_uring passes a single receive to a worker thread after 128 such
 * wake-ups.
 */
final class UrgentSession {
    private static final int MOST_URGENT_BYTES = 300;
    /** The kernel turns an urgent byte into an ordinary one if the next overtakes it, so its value is never data's. */
    private static final int URGENT = 0xFF;

    private static final int ROUNDS = 3;
    private static final Duration DELAYED_ACK = Duration.ofMillis(50);
    private static final Duration STALL = Duration.ofMillis(10);
    private static final Duration STUCK_AFTER = Duration.ofSeconds(30);

    private UrgentSession() {}

    static void run(IoRuntime io, FD listener, Churn.Counts counts) throws IOException, InterruptedException {
        try (ExecutorService threads = io.executor();
                Socket client = new Socket()) {
            client.setTcpNoDelay(true);
            client.setSoLinger(true, 0);
            client.setSoTimeout((int) STUCK_AFTER.toMillis());
            client.connect(listener.localAddress());
            try (FD server = listener.accept()) {
                var _ = threads.submit(() -> echo(server));
                for (int round = 0; round < ROUNDS; round++) {
                    sendUrgentBytes(client, counts);
                    sendInAStall(client, round, threads);
                    if (io.backendName().equals("uring")) {
                        wakeIfOverlooked(client);
                    }
                    expect(client.getInputStream(), round);
                }
            }
        }
    }

    private static void sendUrgentBytes(Socket client, Churn.Counts counts) throws IOException, InterruptedException {
        for (int left = ThreadLocalRandom.current().nextInt(MOST_URGENT_BYTES); left >= 0; left--) {
            client.sendUrgentData(URGENT);
            counts.urgentBytes.increment();
            LockSupport.parkNanos(200_000);
        }
        // Until they are acknowledged, the congestion window may hold the next byte back past the stall.
        Thread.sleep(DELAYED_ACK);
    }

    private static void sendInAStall(Socket client, int value, ExecutorService threads)
            throws IOException, InterruptedException {
        try {
            threads.submit(() -> {
                        client.getOutputStream().write(value);
                        Kernel.sleepInNativeCall(STALL.toNanos());
                        return value;
                    })
                    .get();
        } catch (ExecutionException e) {
            throw new IOException("cannot send behind urgent data", e.getCause());
        }
    }

    /** There, bytes behind an urgent one may have to wait until the peer sends again. */
    private static void wakeIfOverlooked(Socket client) throws IOException, InterruptedException {
        for (int tries = 0; tries < ROUNDS && client.getInputStream().available() == 0; tries++) {
            Thread.sleep(DELAYED_ACK);
            client.getOutputStream().write(URGENT);
        }
    }

    private static void expect(InputStream in, int value) throws IOException {
        int answer;
        do {
            answer = in.read();
        } while (answer == URGENT);
        if (answer != value) {
            throw new IOException("behind urgent data, " + value + " came back as " + answer);
        }
    }

    /** It ends when the session closes the FD. Any other end shows as an answer that does not come. */
    private static int echo(FD server) throws IOException {
        byte[] buffer = new byte[64];
        int count;
        while ((count = server.read(buffer)) > 0) {
            server.write(buffer, 0, count);
        }
        return count;
    }
}
