package dev.ringpoll.agent.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** Enough clients and echoing handlers to saturate a processor, so that the agent groups their writes. */
public final class Crowd {
    private static final int CLIENTS = 64;

    private Crowd() {}

    /** Every reply is checked. A third of the clients end with a reset in the middle of an exchange. */
    public static void exchange(boolean channels, int rounds) throws Exception {
        List<Task<Void>> tasks = new ArrayList<>();
        for (int client = 0; client < CLIENTS; client++) {
            Connection connection = Connection.open(channels);
            Random random = new Random(client);
            boolean resets = client % 3 == 0;
            tasks.add(Task.start(() -> echo(connection.near(), resets)));
            tasks.add(Task.start(() -> ask(connection, random, rounds, resets)));
        }
        for (Task<Void> task : tasks) {
            task.get();
        }
    }

    private static Void ask(Connection connection, Random random, int rounds, boolean resets) throws IOException {
        try (Socket socket = connection.far()) {
            byte[] reply = new byte[1000];
            for (int i = resets ? random.nextInt(rounds) : rounds; i > 0; i--) {
                byte[] request = new byte[1 + random.nextInt(300)];
                random.nextBytes(request);
                socket.getOutputStream().write(request);
                assertThat(Arrays.copyOf(reply, socket.getInputStream().read(reply)))
                        .isEqualTo(request);
            }
            if (resets) {
                socket.getOutputStream().write(1);
                connection.reset();
            }
        }
        return null;
    }

    private static Void echo(Socket socket, boolean isReset) throws IOException {
        try (socket) {
            socket.getInputStream().transferTo(socket.getOutputStream());
        } catch (IOException e) {
            assertThat(isReset).as("a failure is expected: %s", e).isTrue();
            assertThat(e).hasMessageMatching("Connection reset( by peer)?|Broken pipe");
        }
        return null;
    }
}
