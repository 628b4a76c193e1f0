package dev.ringpoll.experiments.applications;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ringpoll.experiments.serve.Network;
import dev.ringpoll.experiments.serve.Server;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.LongAdder;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TlsTest {
    private static Path keys;

    @BeforeAll
    static void makeKeys(@TempDir Path folder) throws Exception {
        keys = Tls.makeKeys(folder);
    }

    @ParameterizedTest
    @ValueSource(strings = {"epoll", "uring"})
    void manyConnectionsEcho(String backend) throws Exception {
        try (Network network = Fixtures.network(backend);
                Server server = Application.TLS.serve(network, keys, new LongAdder())) {
            Fixtures.exercise(
                    network, Application.TLS.callers(network, server.address().getPort(), keys));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"epoll", "uring"})
    void survivesATimeoutStreamsAndEndsCleanly(String backend) throws Exception {
        byte[] sent = new byte[1 << 20];
        new Random(1).nextBytes(sent);
        try (Network network = Fixtures.network(backend);
                Server server = Application.TLS.serve(network, keys, new LongAdder());
                SSLSocket socket =
                        Tls.load(keys).client(network.connect(server.address().getPort()), "localhost")) {
            socket.setSoTimeout(1);
            assertThatThrownBy(socket.getInputStream()::read).isInstanceOf(SocketTimeoutException.class);
            socket.setSoTimeout(0);
            Future<byte[]> echoed = Fixtures.start(network, socket.getInputStream()::readAllBytes);
            socket.getOutputStream().write(sent);
            socket.shutdownOutput();

            assertThat(Arrays.mismatch(echoed.get(), sent)).isEqualTo(-1);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"epoll", "uring"})
    void aCertificateForAnotherHostFailsTheHandshake(String backend) throws Exception {
        try (Network network = Fixtures.network(backend);
                Server server = Application.TLS.serve(network, keys, new LongAdder());
                Socket plain = network.connect(server.address().getPort())) {
            assertThatThrownBy(() -> Tls.load(keys).client(plain, "other.test"))
                    .isInstanceOf(SSLHandshakeException.class);
        }
    }
}
