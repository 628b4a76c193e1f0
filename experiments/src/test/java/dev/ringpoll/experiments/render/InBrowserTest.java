package dev.ringpoll.experiments.render;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringpoll.experiments.cli.Invocation;
import dev.ringpoll.experiments.measure.FakeBench;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

@Tag("slow")
class InBrowserTest {
    private static final String MARKUP = "</script><img id=x>";
    private static final Path STORED = Path.of("..", "paper", "results");

    @TempDir
    Path folder;

    private Browser browser;
    private Path results;
    private Path page;

    @BeforeEach
    void findChromium() {
        browser = Browser.in(folder);
        results = folder.resolve("results");
        page = folder.resolve("page.html");
    }

    @Test
    void everyKindOfChartIsDrawnAndGivesItsValuesAndMarkupInALabelStaysText() throws Exception {
        Invocation.run(
                new FakeBench(),
                results,
                "backends rings --profile full --contestants epoll,uring --repetitions 1 --connections 16");
        for (String name : List.of("manifest.json", "results.csv")) {
            Path file = results.resolve(name);
            Files.writeString(file, Files.readString(file).replaceAll("(?<=[\",])epoll(?=[\",])", MARKUP));
        }
        report(results);

        JsonNode seen = browser.evaluate(page, 1280, 800, """
                all(".stage").forEach(stage => stage.open = true);
                const charts = all(".stage [data-chart]");
                charts.forEach(chart => press(chart, "ArrowRight"));
                const silent = charts.filter(chart => !/\\d/.test(chart.nextElementSibling.textContent));
                press(charts[0], "ArrowRight");
                const second = charts[0].nextElementSibling.textContent;
                press(charts[0], "ArrowLeft");
                return {
                  kinds: [...new Set(charts.map(chart => JSON.parse(chart.dataset.chart).kind))],
                  faulty: silent.length + charts.filter(chart => !chart.querySelector("svg path")).length,
                  second,
                  tooltip: charts[0].innerText,
                  labels: all("svg text").map(label => label.textContent),
                  cells: all("td").map(cell => cell.textContent),
                  images: all("img").length,
                };""");

        assertThat(texts(seen, "kinds")).contains("BARS", "STACKED", "CURVE", "HEAT_MAP", "PERCENTILES");
        assertThat(seen.get("faulty").intValue()).isZero();
        assertThat(seen.get("images").intValue()).isZero();
        assertThat(texts(seen, "cells")).contains(MARKUP);
        assertThat(texts(seen, "labels")).contains(MARKUP, "p99", "sq-entries", "requests/s");
        assertThat(seen.get("second").stringValue()).startsWith("uring");
        assertThat(seen.get("tooltip").stringValue())
                .containsPattern("<img id=x>\\s+server CPU/request \\(µs\\): \\d\\.\\d{3}");
    }

    @Test
    void aFlameGraphLoadsWhenItIsOpened() throws Exception {
        Invocation.run(new FakeBench(), results, "backends --profile smoke --contestants epoll,uring");
        report(results);

        JsonNode loaded = browser.evaluate(page, 1280, 800, """
                one(".flame").dispatchEvent(new Event("toggle"));
                return all(".flame iframe").map(frame => frame.srcdoc.includes("el0_svc"));""");

        assertThat(loaded.valueStream().map(JsonNode::booleanValue)).containsExactly(true, false);
    }

    @Test
    void theSameChartOfTwoFoldersHasTheSameAxes() throws Exception {
        String arguments = "backends --contestants epoll-best,uring --repetitions 2";
        Invocation.run(new FakeBench(), results, arguments);
        Invocation.run(FakeBench.scalingUring(_ -> 30), folder.resolve("dear"), arguments);
        report(results, folder.resolve("dear"));

        JsonNode pairs = browser.evaluate(page, 1280, 800, """
                all(".stage").forEach(stage => stage.open = true);
                dispatchEvent(new Event("beforeprint"));
                const extents = chart => ["xAxis", "yAxis"].map(axis => echarts.getInstanceByDom(chart).getModel().getComponent(axis).axis.scale.getExtent()).join();
                return all(".folders:has([data-chart])").map(row => [...row.children].map(side => [...side.querySelectorAll("[data-chart]")].map(extents).join(" ")));""");

        assertThat(pairs.valueStream())
                .hasSizeGreaterThan(1)
                .allSatisfy(pair -> assertThat(pair.get(0)).isEqualTo(pair.get(1)));
    }

    @Test
    void theFirstScreenHoldsThreeAnswersWithAPlotEachAndTheRestIsAboutTenScreens() throws Exception {
        report(STORED);

        JsonNode seen = browser.evaluate(page, 1280, 800, """
                return {
                  bottoms: all(".answer:has([data-chart])").map(answer => answer.getBoundingClientRect().bottom),
                  backends: [...new Set(JSON.parse(one(".answer [data-chart]").dataset.chart).data.map(datum => datum.series))],
                  screens: document.documentElement.scrollHeight / innerHeight,
                };""");

        assertThat(seen.get("bottoms").valueStream().map(JsonNode::doubleValue))
                .hasSize(3)
                .allSatisfy(bottom -> assertThat(bottom).isBetween(1.0, 800.0));
        assertThat(texts(seen, "backends")).containsExactlyInAnyOrder("uring", "epoll", "epoll-best");
        assertThat(seen.get("screens").doubleValue()).isLessThan(14);
    }

    @Test
    void twoFoldersFitAPhoneWithoutScrollingSideways() throws Exception {
        Invocation.run(new FakeBench(), results, "files --profile smoke");
        report(STORED, results);

        JsonNode seen = browser.evaluate(page, 375, 700, """
                all("details").forEach(details => details.open = true);
                dispatchEvent(new Event("beforeprint"));
                return {
                  spills: all("html, .overview").map(box => box.scrollWidth - box.clientWidth),
                  undrawn: all("[data-chart]:empty").length,
                  answerBottom: one(".answer figure").getBoundingClientRect().bottom,
                };""");

        assertThat(seen.get("undrawn").intValue()).isZero();
        assertThat(seen.get("spills").valueStream().map(JsonNode::intValue)).containsOnly(0);
        assertThat(seen.get("answerBottom").doubleValue()).isLessThan(700);
    }

    private void report(Path... folders) {
        var arguments = new ArrayList<Object>(List.of("--out", page));
        arguments.addAll(List.of(folders));
        Invocation report = Invocation.report(arguments.toArray());
        assertThat(report.status()).as(report.err()).isZero();
    }

    private static List<String> texts(JsonNode seen, String name) {
        return seen.get(name).valueStream().map(JsonNode::stringValue).toList();
    }
}
