package dev.ringpoll.experiments.cli;

import dev.ringpoll.experiments.render.Manuscript;
import dev.ringpoll.experiments.render.Typesetter;
import dev.ringpoll.experiments.results.ResultFolder;
import dev.ringpoll.experiments.results.Results;
import dev.ringpoll.experiments.view.Check.Status;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code ringpoll paper}. */
@Command(name = "paper", description = "Typeset the paper from a result folder, and check its sentences against it.")
public final class PaperCommand implements Callable<Integer> {
    private static final String PAPER = "ringpoll";
    private static final String HEADLINE = "headline";

    @Parameters(
            paramLabel = "DIR",
            arity = "0..1",
            description = "A folder that 'ringpoll run' wrote (default: the stored run, paper/results).")
    @Nullable
    Path folder;

    @Option(
            names = "--out",
            paramLabel = "FILE",
            description = "The PDF to write (default: DIR/ringpoll.pdf, or paper/ringpoll.pdf without DIR).")
    @Nullable
    Path out;

    @Option(
            names = "--check",
            description = "Only check the sentences, which needs no TeX. Exits with 1 if one is contradicted.")
    boolean checkOnly;

    @Option(
            names = "--sources",
            paramLabel = "DIR",
            description = "The paper's sources (default: paper, in the launcher's checkout).")
    Path sources = Path.of(System.getProperty("ringpoll.paper", "paper"));

    @Spec
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    CommandSpec spec;

    @Override
    public Integer call() throws IOException {
        Path pdf = pdf();
        if (!Files.isRegularFile(sources.resolve(PAPER + ".tex"))) {
            throw new IllegalArgumentException("the paper's sources are not in '" + sources
                    + "'; run ./ringpoll from a checkout, or name its paper folder with --sources");
        }
        Results results = Results.read(Objects.requireNonNullElse(folder, sources.resolve("results")));
        results.warnings()
                .forEach(warning ->
                        spec.commandLine().getErr().println("ringpoll: " + results.folder() + "/" + warning));
        Manuscript manuscript = Manuscript.of(sources, results);
        PrintWriter terminal = spec.commandLine().getOut();
        list(manuscript, terminal);
        if (checkOnly) {
            return manuscript.sentencesThatAre(Status.CONTRADICTED).isEmpty() ? 0 : 1;
        }
        try (Typesetter typesetter = new Typesetter()) {
            typesetter.load(manuscript);
            byte[] built = typesetter.pdf(PAPER);
            if (folder == null && out == null) {
                ResultFolder.replace(sources.resolve(HEADLINE + ".svg"), typesetter.svg(HEADLINE));
            }
            ResultFolder.replace(pdf, built);
        }
        terminal.println("Paper: " + pdf);
        terminal.flush();
        return 0;
    }

    private Path pdf() {
        if (out == null) {
            return Objects.requireNonNullElse(folder, sources).resolve(PAPER + ".pdf");
        }
        // The PDF replaces what is there, which must never be a folder's data.
        if (Files.isDirectory(out) || !out.toString().toLowerCase(Locale.ROOT).endsWith(".pdf")) {
            throw new IllegalArgumentException("--out: '" + out + "' must name a file that ends in .pdf");
        }
        return out;
    }

    /** The worst come last, where a terminal shows them. */
    private void list(Manuscript manuscript, PrintWriter terminal) {
        for (Status status : List.of(Status.NOT_MEASURED, Status.UNDECIDED, Status.CONTRADICTED)) {
            for (Manuscript.Sentence sentence : manuscript.sentencesThatAre(status)) {
                terminal.println(sources.resolve(sentence.file()) + ":" + sentence.line() + ": " + status + ": "
                        + sentence.text());
                terminal.println("    " + sentence.check().detail());
            }
        }
        terminal.printf(
                Locale.ROOT,
                "Checked sentences: %d hold, %d contradicted, %d undecided, %d not measured.%n",
                manuscript.sentencesThatAre(Status.HOLDS).size(),
                manuscript.sentencesThatAre(Status.CONTRADICTED).size(),
                manuscript.sentencesThatAre(Status.UNDECIDED).size(),
                manuscript.sentencesThatAre(Status.NOT_MEASURED).size());
        terminal.flush();
    }
}
