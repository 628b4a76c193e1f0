package dev.ringpoll.experiments.serve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ringpoll.experiments.host.Prerequisites;
import dev.ringpoll.experiments.model.Addresses;
import dev.ringpoll.experiments.model.Settings;
import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HttpClientsTest {
    @ParameterizedTest
    @ValueSource(strings = {"jdk", "epoll", "uring"})
    void curlIsRefusedAndThenServedOnOneConnection(String backend) throws Exception {
        try (Server server = start(backend)) {
            String url = url(server);
            assertThat(run("curl", "-sSi", "--noproxy", "*", "-H", "Big: " + "x".repeat(50_000), url))
                    .startsWith("HTTP/1.1 431");
            assertThat(run("curl", "-sS", "--noproxy", "*", "-d", "body", "-w", "%{num_connects}", url, url))
                    .isEqualTo("Hello, world!\n1Hello, world!\n0");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"epoll", "uring"})
    void wrkSeesNoErrors(String backend) throws Exception {
        try (Server server = start(backend)) {
            assertThat(run("wrk", "-t1", "-c16", "-d1s", url(server)))
                    .containsPattern("[1-9]\\d* requests in")
                    .doesNotContain("Socket errors", "Non-2xx");
        }
    }

    private static Server start(String backend) throws IOException {
        return Server.start(Server.Protocol.HTTP, Settings.of("backend=" + backend), Addresses.parse("127.0.0.1:0"));
    }

    private static String url(Server server) {
        return "http://" + Addresses.format(server.address()) + "/";
    }

    private static String run(String... command) throws IOException, InterruptedException {
        Prerequisites.requireProgram(command[0]);
        Process client = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(client.getInputStream().readAllBytes(), UTF_8);
        assertThat(client.waitFor()).as(output).isZero();
        return output;
    }
}
