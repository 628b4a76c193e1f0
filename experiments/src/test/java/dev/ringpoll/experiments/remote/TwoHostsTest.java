package dev.ringpoll.experiments.remote;

import static dev.ringpoll.experiments.remote.Namespaces.SERVER_ADDRESS;
import static dev.ringpoll.experiments.remote.Namespaces.ringpoll;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ringpoll.experiments.cli.Invocation;
import dev.ringpoll.experiments.host.Kernel;
import dev.ringpoll.experiments.host.Programs;
import dev.ringpoll.experiments.results.Environment;
import dev.ringpoll.experiments.results.Results;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class TwoHostsTest {
    private static final Duration PATIENCE = Duration.ofSeconds(90);

    @TempDir
    Path scratch;

    private Namespaces hosts;
    private Path out;

    @BeforeEach
    void joinTwoNamespaces() throws IOException {
        hosts = new Namespaces();
        out = scratch.resolve("two hosts");
    }

    @AfterEach
    void removeThem() throws IOException {
        if (hosts != null) {
            hosts.close();
        }
    }

    @Test
    void backendsAndPeersAreComparedOverVethOnTheChosenCpus() throws IOException {
        List<Integer> cpus = Kernel.allowedCpus();
        hosts.steer(cpus.getLast(), cpus.getFirst());
        List<Path> earlierBuilds = peerBuilds();

        String output = Programs.run(measuring(
                        "ip netns exec " + hosts.server,
                        "compare",
                        "hybrid",
                        "netty-epoll",
                        "c-epoll",
                        "go",
                        "--repetitions=1",
                        "--profile=smoke",
                        "--server-cpus=" + cpus.getLast(),
                        "--out=" + out))
                .outputOrThrow();

        assertThat(output).contains("server's whole CPUs/request", "Against hybrid");
        Results results = Results.read(out);
        assertThat(results.runs()).hasSize(4).allSatisfy(run -> {
            assertThat(run.metrics().get("server_cpu_us")).isPositive();
            assertThat(run.metrics().get("server_cpus_busy_us")).isPositive();
        });
        Environment environment = results.manifest().experiments().getFirst().environment();
        assertThat(environment.generator()).isNotNull();
        assertThat(environment.chosenCpus()).isEqualTo("server [" + cpus.getLast() + "]");
        assertThat(environment.interruptsApart()).isIn("yes", "no");
        assertThat(Files.readString(out.resolve("manifest.json"))).doesNotContain(SERVER_ADDRESS, hosts.server);
        assertThat(Files.readString(out.resolve("report.html")))
                .contains("another host")
                .doesNotContain(", over loopback");
        await().atMost(PATIENCE).until(() -> hosts.serverProcesses().isEmpty());
        assertThat(peerBuilds()).isSubsetOf(earlierBuilds);
    }

    @Test
    void aCutCableLeavesNoServerBehindSshAndTheRunIsResumed() throws Exception {
        Path log = scratch.resolve("log");
        Process harness = measuring(
                        hosts.startSsh(scratch),
                        "compare",
                        "hybrid",
                        "jdk",
                        "--profile=smoke",
                        "--repetitions=3",
                        "--out=" + out)
                .redirectOutput(log.toFile())
                .start();
        await().atMost(PATIENCE)
                .ignoreExceptions()
                .until(() -> !harness.isAlive() || Results.read(out).runs().size() >= 2);
        // One JVM is ringpoll's own.
        await().atMost(PATIENCE).until(() -> !harness.isAlive() || jvms() > 1);
        hosts.cutTheCable();

        assertThat(harness.waitFor(PATIENCE)).isTrue();
        assertThat(Files.readString(log)).contains("run --resume", "--server-address " + SERVER_ADDRESS);
        assertThat(harness.exitValue()).isEqualTo(1);
        await().atMost(PATIENCE).until(() -> jvms() == 0);

        assertThat(Invocation.ofWords(Stream.of("run", "--resume", out.toString()))
                        .err())
                .contains("number of hosts was two");
        hosts.close();
        hosts = new Namespaces();
        Programs.run(measuring("ip netns exec " + hosts.server, "run", "--resume=" + out))
                .outputOrThrow();
        assertThat(Results.read(out).runs())
                .filteredOn(run -> run.repetition() == 3 && run.metrics().containsKey("server_cpu_us"))
                .hasSize(2);
    }

    @Test
    void aPrefixThatFailsOrAWrongAddressGetsOneMessage() throws IOException {
        assertThat(Programs.run(measuring("ip netns exec no-such-namespace", "compare", "jdk", "jdk", "--out=" + out))
                        .output())
                .hasLineCount(1)
                .contains("cannot start ringpoll on the servers' host", "no-such-namespace");
        assertThat(Programs.run(measuring("ip netns exec " + hosts.client, "compare", "jdk", "jdk", "--out=" + out))
                        .output())
                .hasLineCount(1)
                .contains("has no address " + SERVER_ADDRESS);
        assertThat(out).doesNotExist();
    }

    @Test
    void theFoldersOfServeAndLoadAreComparedInCpu() throws Exception {
        Process server = ringpoll(
                        hosts.server, ("serve echo --port 7000 --stats-port 7001 --bind " + SERVER_ADDRESS).split(" "))
                .start();
        assertThat(server.inputReader(UTF_8)
                        .lines()
                        .filter(line -> line.startsWith("listening"))
                        .findFirst())
                .contains("listening on " + SERVER_ADDRESS + ":7000");
        for (String label : List.of("first", "second")) {
            Programs.run(ringpoll(
                            hosts.client,
                            "load",
                            "--target=" + SERVER_ADDRESS + ":7000",
                            "--stats-port=7001",
                            "--connections=8",
                            "--rate=2k",
                            "--duration=300ms",
                            "--warmup=200ms",
                            "--repetitions=2",
                            "--label=" + label,
                            "--out=" + scratch.resolve(label)))
                    .outputOrThrow();
        }
        server.destroyForcibly().waitFor();

        assertThat(Results.read(scratch.resolve("first")).runs()).hasSize(2).allSatisfy(run -> {
            assertThat(run.metrics().get("count_threads_run")).isPositive();
            assertThat(run.metrics().get("latency_samples"))
                    .isEqualTo(run.metrics().get("requests"));
        });
        Invocation report = Invocation.report(
                scratch.resolve("first"), scratch.resolve("second"), "--out", scratch.resolve("both.html"));
        assertThat(report.out()).containsPattern("second +\\| server CPU/request +\\| +\\d");
    }

    private static List<Path> peerBuilds() throws IOException {
        try (Stream<Path> files = Files.list(Path.of("/tmp"))) {
            return files.filter(file -> file.getFileName().toString().startsWith("ringpoll-peers-"))
                    .toList();
        }
    }

    private long jvms() throws IOException {
        return hosts.serverProcesses().stream()
                .filter(command -> command.endsWith("/java"))
                .count();
    }

    private ProcessBuilder measuring(String prefix, String... arguments) {
        return ringpoll(
                hosts.client,
                Stream.concat(
                                Stream.of(arguments),
                                Stream.of("--server-prefix", prefix, "--server-address=" + SERVER_ADDRESS))
                        .toArray(String[]::new));
    }
}
