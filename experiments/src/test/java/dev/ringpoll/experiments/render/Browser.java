package dev.ringpoll.experiments.render;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.security.auth.module.UnixSystem;
import dev.ringpoll.experiments.host.Prerequisites;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jsoup.Jsoup;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Headless Chromium, which runs a script in a copy of a page and hands back what it returns. */
record Browser(Path chromium, Path scratch) {
    /** A frame gives the page its size, since Chromium makes no window as narrow as a phone. */
    private static String frame(int width, int height) {
        return """
            <!doctype html><meta charset="utf-8"><pre></pre>
            <script>onmessage = event => document.querySelector("pre").textContent = event.data</script>
            <iframe src="probed.html" width="%s" height="%s"></iframe>""".formatted(width, height);
    }

    private static String probe(String functionBody) {
        return """
            <script>
            const all = selector => [...document.querySelectorAll(selector)];
            const one = selector => document.querySelector(selector);
            const press = (element, key) => {
              element.focus();
              document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
            };
            onload = () => {
              let result;
              try { result = { value: (() => { %s })() }; } catch (error) { result = { error: error.stack }; }
              parent.postMessage(JSON.stringify(result), "*");
            };
            </script>""".formatted(functionBody);
    }

    /** Skips the test without Chromium, except in CI. */
    static Browser in(Path scratch) {
        Optional<Path> chromium = Stream.of(System.getenv("PATH").split(File.pathSeparator))
                .flatMap(directory -> Stream.of("chromium", "chromium-browser", "google-chrome")
                        .map(name -> Path.of(directory, name)))
                .filter(Files::isExecutable)
                .findFirst();
        Prerequisites.require(chromium.isPresent(), "Chromium is not on the PATH");
        return new Browser(chromium.orElseThrow(), scratch);
    }

    JsonNode evaluate(Path page, int width, int height, String functionBody) throws Exception {
        Files.writeString(scratch.resolve("probed.html"), Files.readString(page) + probe(functionBody));
        Path frame = Files.writeString(scratch.resolve("frame.html"), frame(width, height));
        var command = new ArrayList<>(List.of(chromium.toString(), "--user-data-dir=" + scratch.resolve("profile")));
        command.addAll(List.of("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"));
        command.addAll(List.of("--disable-background-networking", "--disable-component-update"));
        if (new UnixSystem().getUid() == 0) {
            command.add("--no-sandbox");
        }
        command.addAll(List.of(
                "--virtual-time-budget=2000", "--dump-dom", frame.toUri().toString()));
        Path dom = scratch.resolve("dom.html");
        Path log = scratch.resolve("chromium.log");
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
        JsonNode result =
                JsonMapper.shared().readTree(Jsoup.parse(dom).selectFirst("pre").wholeText());
        assertThat(result.has("value"))
                .as("the script returned, and not %s", result)
                .isTrue();
        return result.get("value");
    }
}
