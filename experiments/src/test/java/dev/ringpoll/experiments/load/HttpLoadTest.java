package dev.ringpoll.experiments.load;

import static dev.ringpoll.experiments.load.ScriptedHttpServer.CLOSE;
import static dev.ringpoll.experiments.load.ScriptedHttpServer.CUT;
import static dev.ringpoll.experiments.load.ScriptedHttpServer.ERROR;
import static dev.ringpoll.experiments.load.ScriptedHttpServer.OK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.ringpoll.experiments.cli.Invocation;
import dev.ringpoll.experiments.host.Kernel;
import dev.ringpoll.experiments.model.Settings;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class HttpLoadTest {
    private static final int CONNECTIONS = 4;
    private static final int ENOUGH_REQUESTS = 100;

    static Stream<Arguments> faults() {
        return Stream.of(
                arguments(ERROR, "answered 500 and not 2xx, with 'oops'"),
                arguments(CUT, "closed a connection in mid-reply"),
                arguments(OK.replace("hello", "hallo"), "differs from its first at byte 1"),
                arguments("hello\r\n\r\n", "not HTTP/1.1"));
    }

    @ParameterizedTest
    @MethodSource("faults")
    void everyWrongResponseIsCountedAndIsNoRequest(String fault, String words) throws Exception {
        try (var server = new ScriptedHttpServer(0, number -> number % 10 == 0 ? fault : OK)) {
            Phase all = drive(server, "");
            assertThat(all.errors().count()).isEqualTo(server.requests.get() / 10);
            assertThat(all.errors().first()).contains(words);
            assertThat(all.requests() + all.errors().count()).isEqualTo(server.requests.get() - CONNECTIONS);
            assertThat(all.latency().getTotalCount()).isEqualTo(all.requests());
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                OK + CLOSE,
                "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 5\r\n\r\nhello" + CLOSE,
                "HTTP/1.1 200 OK\r\n\r\nhello" + CLOSE
            })
    void aServerThatClosesConnectionsLosesNoRequest(String lastReply) throws Exception {
        for (String loop : new String[] {"", "rate=2000"}) {
            try (var server = new ScriptedHttpServer(0, number -> number % 3 == 0 ? lastReply : OK)) {
                Phase all = drive(server, loop);
                assertThat(all.errors()).isEqualTo(Errors.NONE);
                assertThat(all.requests()).isEqualTo(server.requests.get() - CONNECTIONS);
                assertThat(server.accepted.size()).isGreaterThanOrEqualTo(server.requests.get() / 3);
            }
        }
    }

    @Test
    void anIdleCloseIsNoErrorAlsoOnAConnectionThatHasCarriedNoRequest() throws Exception {
        try (var server = new ScriptedHttpServer(0, _ -> OK);
                LoadGenerator generator = connect(server, "requests-per-connection=1")) {
            await().until(() -> server.accepted.size() == 2 * CONNECTIONS);
            for (Socket idle : server.accepted) {
                idle.close();
            }
            assertThat(generator.run(Duration.ofMillis(10)).errors()).isEqualTo(Errors.NONE);
        }
    }

    @Test
    void theRequestIsWhatTheFlagsSay(@TempDir Path folder) throws IOException {
        Path fields = Files.writeString(folder.resolve("my fields"), "\uFEFFX-One: 1\r\n\r\nhost: shop\r\n");
        try (var server = new ScriptedHttpServer(0, _ -> OK)) {
            Invocation load = load(
                    server,
                    "--http",
                    "caf\u00e9?a=1,2&b=%20+",
                    "--method=put",
                    "--header=Accept: a, b",
                    "--header=@" + fields,
                    "--body={\"n\": \"\u00e9\"}",
                    "--expect-body=hello",
                    "--expect-status=200");
            assertThat(load.status()).as(load.output()).isZero();
            assertThat(server.lastRequest)
                    .isEqualTo(
                            "PUT /caf%C3%A9?a=1,2&b=%20+ HTTP/1.1\r\nAccept: a, b\r\nX-One: 1\r\nhost: shop\r\nContent-Length: 11\r\n\r\n"
                                    + "{\"n\": \"\u00e9\"}");
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "--expect-text=ll | 0 | each as expected",
                "--connections=1 | 1 | requests failed; at the first, the server sent a body that differs from its first",
                "--expect-text=bye | 1 | without the expected text",
                "--expect-body=hell | 1 | differs from the expected one",
                "--expect-status=404 | 1 | answered 200 and not 404",
                "--header=A | 2 | Name: value",
                "--header=Content-Length: 3 | 2 | follows from --body",
                "--method=GET / | 2 | not one word",
                "--body=@no such file | 2 | there is no file no such file",
                "--payload=1k | 2 | does not apply to --http"
            })
    void eachFlagIsHeldTo(String flag, int status, String words) throws IOException {
        try (var server = new ScriptedHttpServer(0, number -> number % 3 == 0 ? OK.replace("hello", "hallo") : OK)) {
            Invocation load = load(server, "--http=/", flag);
            assertThat(load.output()).contains(words);
            assertThat(load.status()).isEqualTo(status);
        }
    }

    @Test
    void aPathCannotNameAnotherHost() throws IOException {
        try (var server = new ScriptedHttpServer(0, _ -> OK)) {
            assertThat(load(server, "--http=http://localhost/").err()).contains("--http takes a path");
            assertThat(server.accepted).isEmpty();
        }
    }

    private static Invocation load(ScriptedHttpServer server, String... flags) {
        return Invocation.ofWords(Stream.concat(
                Stream.of("load", "--target=" + server.listener.getLocalPort(), "--warmup=0s", "--duration=200ms"),
                Stream.of(flags)));
    }

    private static LoadGenerator connect(ScriptedHttpServer server, String settings)
            throws IOException, InterruptedException {
        return LoadGenerator.connect(
                (InetSocketAddress) server.listener.getLocalSocketAddress(),
                LoadSpec.of(Settings.of("http=/ connections=" + CONNECTIONS + " " + settings)),
                new LoadGenerator.Conditions(Kernel.allowedCpus(), false, Duration.ofSeconds(20), 7));
    }

    private static Phase drive(ScriptedHttpServer server, String settings) throws IOException, InterruptedException {
        try (LoadGenerator generator = connect(server, settings)) {
            Phase all = generator.run(Duration.ofMillis(50));
            while (all.requests() < ENOUGH_REQUESTS) {
                all = all.merge(generator.run(Duration.ofMillis(50)));
            }
            return all;
        }
    }
}
