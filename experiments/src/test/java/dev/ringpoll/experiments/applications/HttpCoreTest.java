package dev.ringpoll.experiments.applications;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringpoll.experiments.host.Prerequisites;
import dev.ringpoll.experiments.serve.Network;
import dev.ringpoll.experiments.serve.Server;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HttpCoreTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"epoll", "uring"})
    void answersOurCallers(String backend) throws Exception {
        try (Network network = Fixtures.network(backend);
                Server server = Application.HTTPCORE.serve(network, folder, new LongAdder())) {
            Fixtures.exercise(
                    network,
                    Application.HTTPCORE.callers(network, server.address().getPort(), folder));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"epoll", "uring"})
    void answersCurlOnOneConnectionAndEchoesAnUpload(String backend) throws Exception {
        Prerequisites.requireProgram("curl");
        byte[] body = new byte[3 << 20];
        new Random(1).nextBytes(body);
        Path upload = Files.write(folder.resolve("upload"), body);
        try (Network network = Fixtures.network(backend);
                Server server = Application.HTTPCORE.serve(network, folder, new LongAdder())) {
            String url = "http://127.0.0.1:" + server.address().getPort();

            assertThat(run("curl", "-qsSf", "--noproxy", "*", "-w", " %{num_connects} ", url + "/one", url + "/two"))
                    .content()
                    .isEqualTo("/one 1 /two 0 ");
            assertThat(run("curl", "-qsSf", "--noproxy", "*", "--data-binary", "@" + upload, url))
                    .hasSameBinaryContentAs(upload);
        }
    }

    @Tag("slow")
    @ParameterizedTest
    @ValueSource(strings = {"epoll", "uring"})
    void bearsWrkWithoutErrors(String backend) throws Exception {
        Prerequisites.requireProgram("wrk");
        try (Network network = Fixtures.network(backend);
                Server server = Application.HTTPCORE.serve(network, folder, new LongAdder())) {
            assertThat(run(
                            "wrk",
                            "-t1",
                            "-c64",
                            "-d2s",
                            "--timeout=20s",
                            "http://127.0.0.1:" + server.address().getPort() + "/"))
                    .content()
                    .containsPattern("[1-9]\\d* requests in")
                    .doesNotContain("Socket errors", "Non-2xx");
        }
    }

    private Path run(String... command) throws Exception {
        Path output = folder.resolve("output");
        Process process = new ProcessBuilder(command)
                .redirectOutput(output.toFile())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        try {
            assertThat(process.waitFor(30, TimeUnit.SECONDS)).isTrue();
            assertThat(process.exitValue()).isZero();
            return output;
        } finally {
            process.destroyForcibly();
        }
    }
}
