package dev.ringpoll.experiments.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ringpoll.experiments.Main;
import dev.ringpoll.experiments.host.ChildJvm;
import dev.ringpoll.experiments.results.Results;
import dev.ringpoll.experiments.results.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real servers in processes of their own, under the smoke profile. */
class CompareCommandTest {
    /** An echo server for any number of connections, which runs a statement on each piece before it answers. */
    private static final String SERVER = """
            void main() throws Exception {
                var listener = new java.net.ServerSocket(0, 128, java.net.InetAddress.getLoopbackAddress());
                IO.println("Listening on 127.0.0.1:" + listener.getLocalPort());
                var served = new java.util.concurrent.atomic.AtomicInteger();
                while (true) {
                    var socket = listener.accept();
                    Thread.startVirtualThread(() -> {
                        try (socket) {
                            byte[] bytes = new byte[4096];
                            for (int n; (n = socket.getInputStream().read(bytes)) > 0; ) {
                                int count = served.incrementAndGet();
                                STATEMENT
                                socket.getOutputStream().write(bytes, 0, n);
                            }
                        } catch (IOException _) {
                        }
                    });
                }
            }
            """;

    @TempDir
    Path folder;

    @AfterEach
    void noChildIsLeft() {
        assertThat(ProcessHandle.current().descendants()).isEmpty();
    }

    @Tag("slow")
    @Test
    void everyKindOfContestantIsMeasuredInPairsIntoAFolderThatReportOpens() throws IOException {
        String command = server("");
        Invocation compared = compare("EPOLL", "uring  Buffers=Caller sq_entries=64", command, "--payload", "1KiB");

        assertThat(compared.status()).as(compared.output()).isZero();
        assertThat(compared.out())
                .contains("payload=1024", "server CPU/request", "typical p99", "resident memory", "Against EPOLL, ");
        List<Run> runs = Results.read(folder.resolve("out")).runs();
        assertThat(runs).hasSize(3 * 2).allMatch(run -> run.metrics().get("server_cpu_us") > 0);
        assertThat(runs)
                .filteredOn(run -> run.contestant().startsWith("uring"))
                .hasSize(2)
                .allMatch(run -> run.metrics().get("count_caller_receives") > 0);
        assertThat(Invocation.report(folder.resolve("out")).status()).isZero();
    }

    @Test
    void repliesOfTheirOwnSizeInSeveralWritesAreChecked() throws IOException {
        Invocation compared = compare(
                "epoll skip-empty-read=true",
                "uring",
                "--repetitions",
                "1",
                "--reply",
                "20k",
                "--reply-writes",
                "3",
                "--rate",
                "1k");

        assertThat(compared.status()).as(compared.output()).isZero();
        assertThat(Results.read(folder.resolve("out")).runs())
                .hasSize(2)
                .allMatch(run -> run.metrics().get("p50_us") > 0);
    }

    @Tag("slow")
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "no-such-program | exit status 127",
                "echo out of order; exit 3 | it said: out of order",
                "echo listening on nowhere; sleep 600 | names no address",
                "echo listening on 192.0.2.1:9; sleep 600 | must listen on loopback"
            })
    void aCommandThatServesNothingGetsOneMessage(String command, String cause) {
        assertFails("command=" + command, cause);
    }

    @Tag("slow")
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "if (count == 500) Runtime.getRuntime().halt(9); | exit status 9",
                "if (count == 500) bytes[n - 1] ^= 1; | wrong"
            })
    void aServerThatGoesWrongGetsOneMessage(String fault, String cause) throws IOException {
        assertFails(server(fault), cause);
    }

    @Tag("slow")
    @Test
    void aStoppedCommandEndsWhenTheHarnessIsKilled() throws Exception {
        Path pid = folder.resolve("pid");
        String command = "command=sleep 600 & echo $! >" + pid + "; kill -STOP 0";
        Process harness = new ProcessBuilder(ChildJvm.of(Main.class)
                        .withRuntimeAccess()
                        .command("compare", "jdk", command, "--profile=smoke", "--out=" + folder.resolve("out")))
                .start();
        try {
            await().atMost(Duration.ofSeconds(60)).until(() -> Files.exists(pid) && Files.size(pid) > 0);
            // Every server has a watchdog.
            await().until(() -> harness.children().count() % 2 == 0);
        } finally {
            harness.destroyForcibly().waitFor();
        }

        awaitEndOf(pid);
    }

    @Tag("slow")
    @Test
    void aClosedLoopsWindowOutlastsItsQueue() throws IOException {
        compare("jdk", "epoll", "--repetitions", "1", "--connections", "100", "--work-us", "1000");

        // Each request waits for the other 99, which a window that ends with the first of them would hide.
        assertThat(Results.read(folder.resolve("out")).runs())
                .hasSize(2)
                .allSatisfy(run -> assertThat(
                                run.metrics().get("requests") / run.metrics().get("windows"))
                        .isGreaterThan(400));
    }

    @Tag("slow")
    @Test
    void whatAFailedCommandStartedInTheBackgroundIsKilledToo() throws IOException {
        Path pid = folder.resolve("pid");
        assertFails("command=sleep 600 >/dev/null 2>&1 & echo $! >" + pid, "printed no line");

        awaitEndOf(pid);
    }

    private static void awaitEndOf(Path pid) throws IOException {
        long orphan = Long.parseLong(Files.readString(pid).strip());
        await().until(() ->
                ProcessHandle.of(orphan).flatMap(it -> it.info().command()).isEmpty());
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "kqueue | kqueue",
                "uring caller | write its settings as name=value",
                "uring bufers=caller | bufers",
                "uring buffers=caller buffers=provided | given twice",
                "buffers=caller | name a backend",
                "epoll sq-entries=64 | sq-entries",
                "uring connections=4 | connections",
                "uring jar=no such.jar | there is no file no such.jar"
            })
    void aBadContestantIsRefusedBeforeAnythingIsMade(String contestant, String cause) {
        Invocation compared = compare("jdk", contestant);

        assertThat(compared.status()).isEqualTo(2);
        assertThat(compared.err()).contains(cause).hasLineCount(1);
        assertThat(folder.resolve("out")).doesNotExist();
    }

    private void assertFails(String contestant, String cause) {
        Invocation compared = compare("jdk", contestant, "--connections", "4");

        assertThat(compared.status()).isEqualTo(1);
        assertThat(compared.err().lines().filter(line -> line.contains("ringpoll:")))
                .singleElement(InstanceOfAssertFactories.STRING)
                .contains("the contestant '" + contestant + "' failed", cause);
    }

    private String server(String statement) throws IOException {
        Path source = Files.createDirectory(folder.resolve("my server")).resolve("Echo.java");
        Files.writeString(source, SERVER.replace("STATEMENT", statement));
        return "command=" + ProcessHandle.current().info().command().orElseThrow() + " '" + source + "'";
    }

    private Invocation compare(String... arguments) {
        return Invocation.ofWords(Stream.concat(
                Stream.of(
                        "compare",
                        "--profile",
                        "smoke",
                        "--out",
                        folder.resolve("out").toString()),
                Stream.of(arguments)));
    }
}
