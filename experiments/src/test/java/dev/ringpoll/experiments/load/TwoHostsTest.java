package dev.ringpoll.experiments.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ringpoll.experiments.Main;
import dev.ringpoll.experiments.cli.Invocation;
import dev.ringpoll.experiments.host.ChildJvm;
import dev.ringpoll.experiments.host.Prerequisites;
import dev.ringpoll.experiments.results.Results;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two network namespaces, joined by a veth pair and to nothing else, stand for the two machines. */
class TwoHostsTest {
    private static final String SERVER =
            "ringpoll-server-" + ProcessHandle.current().pid();
    private static final String CLIENT =
            "ringpoll-client-" + ProcessHandle.current().pid();

    private final List<Process> started = new ArrayList<>();

    @BeforeEach
    void joinTwoNamespaces() throws Exception {
        boolean allowed = shell("ip netns add " + SERVER) == 0;
        Prerequisites.require(allowed, "network namespaces need root and iproute2");
        assertThat(shell(String.join(
                        " && ",
                        "ip netns add " + CLIENT,
                        "ip -n " + SERVER + " link add wire type veth peer name wire netns " + CLIENT,
                        "ip -n " + SERVER + " address add 198.51.100.1/24 dev wire",
                        "ip -n " + CLIENT + " address add 198.51.100.2/24 dev wire",
                        "ip -n " + SERVER + " link set wire up",
                        "ip -n " + CLIENT + " link set wire up")))
                .isZero();
    }

    @AfterEach
    void removeThem() throws Exception {
        for (Process process : started) {
            process.destroyForcibly().waitFor();
        }
        shell("ip netns delete " + SERVER + "; ip netns delete " + CLIENT);
    }

    @Test
    void serveOnOneHostAndLoadOnAnotherGiveAFolderThatReportReads(@TempDir Path scratch) throws Exception {
        Process server = ringpoll(SERVER, "serve echo --bind 198.51.100.1 --port 7000 --stats-port 7001".split(" "));
        assertThat(server.inputReader(UTF_8)
                        .lines()
                        .filter(line -> line.startsWith("listening"))
                        .findFirst())
                .contains("listening on 198.51.100.1:7000");

        Path folder = scratch.resolve("two hosts");
        Process load = ringpoll(
                CLIENT,
                "load",
                "--target=198.51.100.1:7000",
                "--stats-port=7001",
                "--connections=8",
                "--rate=2k",
                "--duration=300ms",
                "--warmup=200ms",
                "--repetitions=2",
                "--label=far echo",
                "--out=" + folder);
        String output = new String(load.getInputStream().readAllBytes(), UTF_8);
        assertThat(load.waitFor()).as(output).isZero();

        assertThat(Results.read(folder).runs()).hasSize(2).allSatisfy(run -> {
            assertThat(run.metrics().get("server_cpu_us")).isPositive();
            assertThat(run.metrics().get("count_threads_run")).isPositive();
            assertThat(run.metrics().get("latency_samples"))
                    .isEqualTo(run.metrics().get("requests"));
        });
        Invocation report = Invocation.report(folder);
        assertThat(report.status()).as(report.err()).isZero();
        assertThat(report.out()).contains("far echo", "p99");
    }

    private Process ringpoll(String namespace, String... arguments) throws IOException {
        List<String> command = ChildJvm.of(Main.class)
                .under("ip", "netns", "exec", namespace)
                .withRuntimeAccess()
                .command(arguments);
        started.add(new ProcessBuilder(command).redirectErrorStream(true).start());
        return started.getLast();
    }

    private static int shell(String script) throws Exception {
        return new ProcessBuilder("sh", "-c", script)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start()
                .waitFor();
    }
}
