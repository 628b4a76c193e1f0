package dev.ringpoll.experiments.render;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringpoll.experiments.cli.Invocation;
import dev.ringpoll.experiments.measure.FakeBench;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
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

        assertThat(page.select("[data-chart*=STACKED]"))
                .singleElement()
                .satisfies(chart ->
                        assertThat(chart.attr("data-chart")).contains("\"epoll\"", "\"uring\"", "kernel: entry"));
        assertThat(page.select(".flame iframe").eachAttr("data-page"))
                .hasSize(2)
                .allSatisfy(graph ->
                        assertThat(graph).contains("el0_svc", "‹img src=").doesNotContain("<img"));
    }

    @Test
    void damagedOrMissingStacksAreNamed() throws IOException {
        Path stacks;
        try (Stream<Path> files = Files.list(folder.resolve("stacks"))) {
            stacks = files.sorted().findFirst().orElseThrow();
        }
        Files.writeString(stacks, "x");
        assertThat(Invocation.report(folder).err())
                .contains(stacks.getFileName().toString(), "damaged")
                .hasLineCount(1);
        Files.delete(stacks);
        assertThat(Invocation.report(folder).err())
                .contains(stacks.getFileName().toString(), "missing")
                .hasLineCount(1);
    }
}
