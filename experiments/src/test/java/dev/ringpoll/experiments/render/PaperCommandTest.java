package dev.ringpoll.experiments.render;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringpoll.experiments.Main;
import dev.ringpoll.experiments.cli.Invocation;
import dev.ringpoll.experiments.host.ChildJvm;
import dev.ringpoll.experiments.host.Prerequisites;
import dev.ringpoll.experiments.results.Results;
import dev.ringpoll.experiments.results.Run;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PaperCommandTest {
    private static final String SHORT_PAPER = """
            \\documentclass{article}\\input{templates/reproducible}\\usepackage[T1]{fontenc}\\usepackage{times}
            \\begin{document}[=folder.environments?first.cpu]\\end{document}
            """;

    @TempDir
    Path scratch;

    private Path sources;
    private Path mine;

    @BeforeEach
    void copyThePaper() throws IOException {
        sources = scratch.resolve("paper");
        mine = scratch.resolve("my results");
        PathUtils.copyDirectory(Folders.SOURCES, sources);
        Files.move(sources.resolve("results"), mine);
        Files.writeString(sources.resolve("ringpoll.pdf"), "the committed paper");
    }

    @Test
    void namesTheSentenceThatADoctoredFolderContradicts() throws IOException {
        Results results = Results.read(mine);
        for (Run run : results.runs()) {
            if (run.experiment().equals("backends") && run.contestant().equals("uring")) {
                run.metrics().computeIfPresent("server_cpu_us", (_, micros) -> micros * 10);
                run.metrics().computeIfPresent("machine_cpu_us", (_, micros) -> micros * 10);
            }
        }
        Files.writeString(mine.resolve("results.csv"), results.csv());

        Invocation paper = paper("--check");
        assertThat(paper.status()).isEqualTo(1);
        assertThat(paper.output())
                .containsPattern("sections/introduction.tex:\\d+: contradicted: It costs less CPU")
                .contains("server_cpu_us of uring / epoll-best in backends/headline: expected lower, found ");
    }

    @Tag("slow")
    @Test
    void aReadersPaperGoesBesideTheirResultsAndIsReproducible() throws Exception {
        Prerequisites.requireProgram("latexmk");
        Files.writeString(sources.resolve("ringpoll.tex"), SHORT_PAPER);
        Path manifest = mine.resolve("manifest.json");
        Files.writeString(
                manifest,
                Files.readString(manifest).replaceAll("\"cpu\" : \".*\"", "\"cpu\" : \"\\\\\\\\relax 5% {a_b} #1\""));
        Path again = scratch.resolve("again.pdf");

        Invocation paper = paper();
        assertThat(paper.status()).as(paper::output).isZero();
        assertThat(paper("--out", again.toString()).status()).isZero();

        assertThat(sources.resolve("ringpoll.pdf")).hasContent("the committed paper");
        assertThat(mine.resolve("ringpoll.pdf")).hasSameBinaryContentAs(again);
        assertThat(outputOf(new ProcessBuilder("pdftotext", again.toString(), "-")))
                .contains("\\relax 5% {a_b} #1");
    }

    @Tag("slow")
    @Test
    void aFailedBuildKeepsTheOldPaper() throws IOException {
        Prerequisites.requireProgram("latexmk");
        Files.writeString(sources.resolve("ringpoll.tex"), SHORT_PAPER.replace("\\end{", "\\misspelt\\end{"));
        Files.writeString(mine.resolve("ringpoll.pdf"), "the old paper");

        Invocation paper = paper();
        assertThat(paper.status()).isEqualTo(1);
        assertThat(paper.output()).contains("Undefined control sequence", "\\misspelt");
        assertThat(mine.resolve("ringpoll.pdf")).hasContent("the old paper");
    }

    @Tag("slow")
    @Test
    void withoutTexItNamesThePackages() throws Exception {
        var command = new ProcessBuilder(
                ChildJvm.of(Main.class).command("paper", mine.toString(), "--sources", sources.toString()));
        command.environment().put("PATH", scratch.toString());

        assertThat(outputOf(command)).contains("apt install latexmk ", "texlive-pictures", "texlive-publishers");
    }

    @Test
    void refusesToWriteOverData() {
        Invocation paper = paper("--out", mine.resolve("results.csv").toString());
        assertThat(paper.status()).isEqualTo(2);
        assertThat(paper.output()).contains("must name a file that ends in .pdf");
    }

    private Invocation paper(String... flags) {
        List<String> always = List.of("paper", mine.toString(), "--sources", sources.toString());
        return Invocation.ofWords(Stream.concat(always.stream(), Stream.of(flags)));
    }

    private static String outputOf(ProcessBuilder command) throws IOException, InterruptedException {
        Process process = command.redirectErrorStream(true).start();
        String text = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        process.waitFor();
        return text;
    }
}
