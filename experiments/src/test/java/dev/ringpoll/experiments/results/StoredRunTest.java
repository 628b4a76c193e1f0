package dev.ringpoll.experiments.results;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringpoll.experiments.run.FakeBench;
import dev.ringpoll.experiments.run.Invocation;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The stored runs are a folder of format version 1, which every later build must go on reading. */
class StoredRunTest {
    private static final Path STORED = Path.of("..", "paper", "results");

    @Test
    void theStoredRunsOpenWholeAndUnchanged(@TempDir Path scratch) throws IOException {
        Results results = Results.read(STORED);
        assertThat(results.warnings()).isEmpty();
        assertThat(results.runs()).hasSize(results.manifest().runs());

        Invocation report = Invocation.report(STORED, "--out", scratch.resolve("report.html"));
        assertThat(report.status()).as(report.err()).isZero();
        assertThat(report.out()).contains("== backends", "== sizing").doesNotContain("unfinished", "FAILED");
    }

    @Test
    void adviceRestsOnThemByDefault() {
        assertThat(Invocation.of(new FakeBench(), "advise", "--connections", "1k")
                        .out())
                .contains("--sq-entries", "the folder paper/results")
                .doesNotContain("Outside");
    }
}
