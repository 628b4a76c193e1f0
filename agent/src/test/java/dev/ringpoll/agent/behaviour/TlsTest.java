package dev.ringpoll.agent.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** JSSE reads a record's header and its body exactly, and asks {@code available} when it closes. */
@ExtendWith(OnVirtualThread.class)
class TlsTest {
    private static SSLContext context;

    @BeforeAll
    static void makeKeys(@TempDir Path folder) throws Exception {
        char[] password = "password".toCharArray();
        List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/keytool"));
        command.addAll(
                List.of("-genkeypair -keyalg EC -dname CN=localhost -keystore keys -storepass password".split(" ")));
        assertThat(new ProcessBuilder(command)
                        .directory(folder.toFile())
                        .start()
                        .waitFor())
                .isZero();
        KeyStore store = KeyStore.getInstance(folder.resolve("keys").toFile(), password);
        KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
        keys.init(store, password);
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(store);
        context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void manyClientsGetTheirBytesBackAndThenATimeoutAndTheEnd(boolean channels) throws Exception {
        List<Task<?>> tasks = new ArrayList<>();
        for (int client = 0; client < 16; client++) {
            Connection connection = Connection.open(channels);
            Random random = new Random(client);
            tasks.add(Task.start(() -> {
                try (SSLSocket socket = secure(connection.near(), false)) {
                    return socket.getInputStream().transferTo(socket.getOutputStream());
                }
            }));
            tasks.add(Task.start(() -> ask(secure(connection.far(), true), random)));
        }
        for (Task<?> task : tasks) {
            task.get();
        }
    }

    private static Void ask(SSLSocket socket, Random random) throws Exception {
        try (socket) {
            for (int i = 0; i < 50; i++) {
                byte[] request = new byte[1 + random.nextInt(i % 10 == 0 ? 40_000 : 300)];
                random.nextBytes(request);
                socket.getOutputStream().write(request);
                assertThat(socket.getInputStream().readNBytes(request.length)).isEqualTo(request);
            }
            socket.setSoTimeout(10);
            assertThatThrownBy(socket.getInputStream()::read).isInstanceOf(SocketTimeoutException.class);
            socket.setSoTimeout(0);
            socket.shutdownOutput();
            assertThat(socket.getInputStream().read()).isEqualTo(-1);
        }
        return null;
    }

    private static SSLSocket secure(Socket plain, boolean client) throws Exception {
        SSLSocket socket =
                (SSLSocket) context.getSocketFactory().createSocket(plain, "localhost", plain.getPort(), true);
        socket.setUseClientMode(client);
        return socket;
    }
}
