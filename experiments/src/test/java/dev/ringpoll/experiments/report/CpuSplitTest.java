package dev.ringpoll.experiments.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ringpoll.experiments.cli.Invocation;
import dev.ringpoll.experiments.measure.FakeBench;
import dev.ringpoll.experiments.results.Results;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CpuSplitTest {
    @TempDir
    Path folder;

    @BeforeEach
    void profileTwoContestants() {
        Invocation.run(new FakeBench(), folder, "backends --profile smoke --contestants epoll,uring");
    }

    @Test
    void eachContestantGetsABarAndAFlameGraphWhoseNamesStayText() throws IOException {
        Document page = Jsoup.parse(folder.resolve("report.html"));

        assertThat(page.select(".split > div")).hasSize(2);
        assertThat(page.select(".flame")).hasSize(2);
        assertThat(page.selectFirst(".flame").select("span").eachAttr("title"))
                .containsExactly(
                        "all: 100.0% of 4 samples; other user code",
                        "main: 100.0% of 4 samples; other user code",
                        "<img src=\"x\">: 25.0% of 4 samples; other user code",
                        "el0_svc: 75.0% of 4 samples; kernel: entry");
        assertThat(page.select("img")).isEmpty();
    }

    @Test
    void damagedOrMissingStacksAreNamed() throws IOException {
        Path stacks = folder.resolve("stacks/00012.folded.gz");
        List<Results> results = List.of(Results.read(folder));

        Files.writeString(stacks, "x");
        assertThatThrownBy(() -> Source.of(results)).hasMessageContainingAll("00012.folded.gz", "damaged");
        Files.delete(stacks);
        assertThatThrownBy(() -> Source.of(results)).hasMessageContainingAll("00012.folded.gz", "missing");
    }
}
