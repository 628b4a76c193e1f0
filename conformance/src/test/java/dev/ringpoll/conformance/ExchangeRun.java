package dev.ringpoll.conformance;

import static java.net.StandardSocketOptions.SO_SNDBUF;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ringpoll.FD;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/**
 * Connections that answer requests in busy passes, so that their replies are grouped, while they are closed, reset, interrupted,
 * timed out or left unread at random. Each peer must get exactly the bytes that its writer was told had been sent. A new
 * connection takes over the number of each that ends, and must get no byte of another's.
 */
final class ExchangeRun extends RandomRun {
    private static final int CONNECTIONS = 24;
    private static final int ROUNDS = 40;
    private static final List<Memory> MEMORIES = List.of(Memory.values());

    private enum Ending {
        CLOSE,
        INTERRUPT,
        DEADLINE,
        RESET
    }

    private final class Connection {
        final Link link = fixture.link(pick(Transport.values()));
        /** Where its replies begin in the endless stream, so that no two connections have the same bytes. */
        final long start = random.nextLong(1 << 30);
        /** Its replies soon find the socket full. */
        final boolean neverRead = random.nextInt(4) == 0;

        final SplittableRandom replies = random.split();
        final Task<Void> server;
        /** Written by the server, and read once that has ended. */
        long sent;

        long received;

        Connection() throws IOException {
            if (neverRead) {
                link.fd().setOption(SO_SNDBUF, 1);
            }
            link.peer().configureBlocking(false);
            server = Task.run(fixture.io.threadFactory(), this::serve);
        }

        private void serve() throws IOException {
            for (byte[] requests = new byte[2048]; link.fd().read(requests) > 0; ) {
                byte[] reply = Bytes.at(start + sent, replies.nextInt(1, 2 << replies.nextInt(13)));
                try {
                    sent += MEMORIES.get(replies.nextInt(MEMORIES.size())).write(link.fd(), reply);
                } catch (IOException e) {
                    sent += FD.bytesWritten(e);
                    throw e;
                }
            }
        }

        void request() throws IOException {
            link.peer().write(ByteBuffer.allocate(1));
        }

        /** Checks what has arrived. Returns false at the end of the stream. */
        boolean receive() throws IOException {
            ByteBuffer buffer = ByteBuffer.allocate(8192);
            int count;
            while ((count = link.peer().read(buffer.clear())) > 0) {
                Bytes.check(start + received, buffer.array(), count);
                received += count;
            }
            return count == 0;
        }
    }

    ExchangeRun(RuntimeFixture fixture, SplittableRandom random) {
        super(fixture, random);
    }

    @Override
    void play() throws IOException {
        List<Connection> connections = new ArrayList<>();
        while (connections.size() < CONNECTIONS) {
            connections.add(new Connection());
        }
        try (Crowd _ = new Crowd(fixture)) {
            for (int round = 0; round < ROUNDS; round++) {
                int victim = random.nextInt(CONNECTIONS);
                for (Connection connection : connections) {
                    connection.request();
                }
                if (stallsAtTimes(8)) {
                    stall();
                }
                end(connections.get(victim), pick(Ending.values()));
                connections.set(victim, new Connection());
                for (Connection connection : connections) {
                    assertThat(connection.neverRead || connection.receive()).isTrue();
                }
            }
        }
        for (Connection connection : connections) {
            end(connection, Ending.INTERRUPT);
        }
    }

    private void end(Connection connection, Ending ending) throws IOException {
        note(ending + " " + connection.link.fd());
        FD fd = connection.link.fd();
        connection.request();
        switch (ending) {
            case CLOSE -> closeFromAnyThread(fd);
            case INTERRUPT -> connection.server.thread.interrupt();
            case DEADLINE -> fd.setDeadline(Instant.MIN);
            case RESET -> connection.link.reset();
        }
        Throwable failure = connection.server.failure();
        switch (ending) {
            case CLOSE -> assertThat(failure).isInstanceOf(ClosedChannelException.class);
            case INTERRUPT, DEADLINE -> assertThat(failure).isInstanceOf(InterruptedIOException.class);
            // A Unix socket whose peer has read everything ends cleanly.
            case RESET ->
                assertThat(failure == null || failure instanceof SocketException)
                        .isTrue();
        }
        if (ending == Ending.CLOSE) {
            expectTheEnd(connection);
        } else if (ending != Ending.RESET) {
            fd.setDeadline(null);
            Task<Void> shutdown = fixture.run(fd::shutdownOutput);
            Wait.until("the peer has the end of the stream", () -> !connection.receive());
            shutdown.get();
            assertThat(connection.received).isEqualTo(connection.sent);
        }
        try {
            fd.close();
        } catch (SocketException unsent) {
            assertThat(ending).isEqualTo(Ending.RESET);
        }
    }

    private void closeFromAnyThread(FD fd) {
        start(() -> {
                    fd.close();
                    return null;
                })
                .get();
    }

    /** Closing with a request unread resets the peer, which drops what is still on its way. */
    private static void expectTheEnd(Connection connection) {
        Wait.until("the peer has the end of the stream", () -> {
            try {
                if (connection.receive()) {
                    return false;
                }
                assertThat(connection.received).isEqualTo(connection.sent);
            } catch (SocketException reset) {
                assertThat(connection.received).isLessThanOrEqualTo(connection.sent);
            }
            return true;
        });
    }
}
