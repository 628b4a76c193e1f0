package dev.ringpoll.experiments.report;

import dev.ringpoll.experiments.analysis.Findings;
import dev.ringpoll.experiments.results.Results;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code ringpoll report}. */
@Command(name = "report", description = "Rebuild the report of a result folder, or set several side by side.")
public final class ReportCommand implements Callable<Integer> {
    @Parameters(paramLabel = "DIR", arity = "1..*", description = "Folders that 'ringpoll run' wrote.")
    List<Path> folders = new ArrayList<>();

    @Option(
            names = "--out",
            paramLabel = "FILE",
            description = "The page to write (default: DIR/report.html, or comparison.html for several folders).")
    @Nullable
    Path out;

    @Spec
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    CommandSpec spec;

    @Override
    public Integer call() throws IOException {
        Path page = page();
        var all = new ArrayList<Results>();
        for (Path folder : folders) {
            all.add(Results.read(folder));
        }
        HtmlReport.write(all, page);
        PrintWriter terminal = spec.commandLine().getOut();
        for (Results results : all) {
            if (all.size() > 1) {
                terminal.println("\n#### " + results.folder());
            }
            List<Findings> folder = Findings.of(results);
            folder.forEach(findings -> TerminalReport.print(findings, terminal));
            Summary.print(folder, terminal);
        }
        FolderRatios.of(Source.of(all)).forEach(ratios -> terminal.println(ratios.text()));
        terminal.println("Report: " + page);
        terminal.flush();
        for (Results results : all) {
            results.warnings()
                    .forEach(warning ->
                            spec.commandLine().getErr().println("ringpoll: " + results.folder() + "/" + warning));
        }
        return 0;
    }

    private Path page() {
        if (out == null) {
            return folders.size() == 1 ? folders.getFirst().resolve(Results.REPORT) : Path.of("comparison.html");
        }
        // The page replaces what is there, which must never be a folder's data.
        if (Files.isDirectory(out) || !out.toString().toLowerCase(Locale.ROOT).matches(".*\\.html?")) {
            throw new IllegalArgumentException("--out: '" + out + "' must name a file that ends in .html");
        }
        return out;
    }
}
