package dev.ringpoll.experiments.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.security.auth.module.UnixSystem;
import dev.ringpoll.experiments.run.FakeBench;
import dev.ringpoll.experiments.run.Invocation;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HtmlReportTest {
    private static final String MARKUP = "</script><img id=x>";

    /** Points at the first bar, as a reader's mouse would. */
    private static final String HOVER = """
            <script>echarts.getInstanceByDom(document.querySelector("[data-chart]"))
                .dispatchAction({type: "showTip", seriesIndex: 0, dataIndex: 0})</script>""";

    @TempDir
    Path folder;

    @Test
    void claimsComeFirstEveryLinkLeadsSomewhereAndNothingIsFetched() throws IOException {
        Invocation.run(new FakeBench(), folder, "files");
        Document page = Jsoup.parse(folder.resolve("report.html"));

        assertThat(page.selectFirst("table").id()).isEqualTo("claims");
        assertThat(page.selectFirst("#claims tbody").text())
                .containsPattern("confirmed .* 0\\.6\\d+x 0\\.6\\d+ to 0\\.\\d+ [\\d.]+%");
        assertThat(page.select("[src], link, a[href^=http]")).isEmpty();
        assertThat(page.select("a[href^=#]"))
                .isNotEmpty()
                .allSatisfy(
                        link -> assertThat(page.getElementById(link.attr("href").substring(1)))
                                .isNotNull());
    }

    @Test
    void severalFoldersAnswerTheSameClaimSideBySide() throws IOException {
        var dearRing = new FakeBench((settings, metrics) -> {
            if (settings.get("backend").equals("uring")) {
                metrics.replaceAll((_, value) -> value * 3);
            }
        });
        Invocation.run(new FakeBench(), folder.resolve("old"), "files --profile smoke --repetitions 3");
        Invocation.run(dearRing, folder.resolve("new"), "files --profile smoke --repetitions 3");
        Path both = folder.resolve("both.html");

        assertThat(Invocation.report(folder.resolve("old"), folder.resolve("new"), "--out", both)
                        .status())
                .isZero();
        assertThat(Jsoup.parse(both)
                        .selectFirst("#claims tbody")
                        .select("td.answer")
                        .eachText())
                .containsExactly("1: old confirmed", "2: new refuted");
    }

    @Test
    void aBrowserDrawsEveryKindOfChartAndMarkupInALabelStaysText() throws Exception {
        Optional<Path> chromium = onPath("chromium", "chromium-browser", "google-chrome");
        assumeTrue(chromium.isPresent() || "true".equals(System.getenv("CI")), "Chromium is not on the PATH");
        Path results = folder.resolve("results");
        Invocation.run(
                new FakeBench(),
                results,
                "batching rings --contestants epoll,provided,provided-at-once --repetitions 1 --connections 16");
        for (String name : List.of("manifest.json", "results.csv")) {
            Path file = results.resolve(name);
            Files.writeString(file, Files.readString(file).replaceAll("(?<=[\",])epoll(?=[\",])", MARKUP));
        }
        assertThat(Invocation.report(results).status()).isZero();
        Path report = results.resolve("report.html");
        Files.writeString(report, Files.readString(report) + HOVER);

        Document page = rendered(chromium.orElseThrow(), report);

        assertThat(page.select("img")).isEmpty();
        assertThat(page.select("td").eachText()).contains(MARKUP);
        assertThat(page.select("svg text").eachText()).contains(MARKUP, "p99", "sq-entries", "batch size");
        assertThat(page.selectFirst("[data-chart]").text())
                .containsPattern("<img id=x> server CPU/request \\(µs\\): \\d\\.\\d{3}");
        assertThat(page.select("[data-chart]"))
                .allSatisfy(chart -> assertThat(chart.select("svg path")).isNotEmpty());
    }

    private Document rendered(Path chromium, Path page) throws Exception {
        var command = new ArrayList<>(List.of(chromium.toString(), "--user-data-dir=" + folder.resolve("profile")));
        command.addAll(List.of("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"));
        command.addAll(List.of("--disable-background-networking", "--disable-component-update"));
        if (new UnixSystem().getUid() == 0) {
            command.add("--no-sandbox");
        }
        command.addAll(
                List.of("--virtual-time-budget=2000", "--dump-dom", page.toUri().toString()));
        Path dom = folder.resolve("dom.html");
        Path log = folder.resolve("chromium.log");
        Process browser = new ProcessBuilder(command)
                .redirectOutput(dom.toFile())
                .redirectError(log.toFile())
                .start();
        try {
            assertThat(browser.waitFor(Duration.ofSeconds(90)))
                    .as("Chromium ended")
                    .isTrue();
            assertThat(browser.exitValue()).as(Files.readString(log)).isZero();
        } finally {
            browser.descendants().forEach(ProcessHandle::destroyForcibly);
            browser.destroyForcibly();
        }
        return Jsoup.parse(dom);
    }

    private static Optional<Path> onPath(String... names) {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator))
                .flatMap(directory -> Stream.of(names).map(name -> Path.of(directory, name)))
                .filter(Files::isExecutable)
                .findFirst();
    }
}
