package dev.ringpoll.experiments.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringpoll.experiments.host.ChildJvm;
import dev.ringpoll.experiments.load.ScriptedHttpServer;
import dev.ringpoll.experiments.results.Results;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("slow")
class CompareHttpTest {
    @TempDir
    Path folder;

    @AfterEach
    void noChildIsLeft() {
        assertThat(ProcessHandle.current().descendants()).isEmpty();
    }

    @Test
    void aServiceThatIsToldItsPortIsMeasuredAndItsRareErrorsAreShown() throws IOException {
        Invocation compared = compare("Name=my-shop command=sleep 1; " + server("500 200"));

        assertThat(compared.status()).as(compared.output()).isZero();
        assertThat(compared.out())
                .contains(
                        "http=/orders/7",
                        "failed requests",
                        "my-shop: some requests failed",
                        "Against hybrid, my-shop ");
        assertThat(Results.read(folder).runs()).hasSize(2).allSatisfy(run -> {
            assertThat(run.metrics().get("server_cpu_us")).isPositive();
            assertThat(run.metrics().get("failed_requests") > 0)
                    .isEqualTo(run.contestant().equals("my-shop"));
        });
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "500 1 | answered 500 and not 2xx",
                "500 10 | requests failed; at the first, the server answered 500",
                "cut 10 | closed a connection in mid-reply",
                "die 300 | died with exit status 9"
            })
    void aServiceThatFailsGetsOneMessage(String fault, String cause) {
        assertFails("command=" + server(fault), cause);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "startup-s=1 command=sleep 600 # {port} | did not listen on 127.0.0.1:",
                "command=seq 5000; echo no licence for {port}; exit 3 | never listened on its port; it said: 4998 4999 5000 no licence"
            })
    void aServiceThatDoesNotListenGetsOneMessage(String contestant, String cause) {
        assertFails(contestant, cause);
    }

    private void assertFails(String contestant, String cause) {
        Invocation compared = compare("name=shop " + contestant);
        assertThat(compared.status()).isEqualTo(1);
        assertThat(compared.err().lines().filter(line -> line.contains("ringpoll:")))
                .singleElement(InstanceOfAssertFactories.STRING)
                .contains("the contestant 'shop' failed", cause);
    }

    private static String server(String fault) {
        return String.join(" ", ChildJvm.of(ScriptedHttpServer.class).command("{port}", fault));
    }

    private Invocation compare(String contestant) {
        return Invocation.ofWords(Stream.of(
                "compare",
                "--http=/orders/7",
                "hybrid",
                contestant,
                "--profile=smoke",
                "--repetitions=1",
                "--connections=4",
                "--out=" + folder));
    }
}
