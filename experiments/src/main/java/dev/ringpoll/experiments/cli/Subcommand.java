package dev.ringpoll.experiments.cli;

import dev.ringpoll.experiments.render.TerminalReport;
import dev.ringpoll.experiments.results.Results;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** A command of {@code ringpoll}, and where it prints. */
abstract class Subcommand implements Callable<Integer> {
    @Spec
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    CommandSpec spec;

    final TerminalReport out() {
        return new TerminalReport(spec.commandLine().getOut());
    }

    final TerminalReport err() {
        return new TerminalReport(spec.commandLine().getErr());
    }

    final void printWarnings(Results results) {
        results.warnings().forEach(warning -> err().println("ringpoll: " + results.folder() + "/" + warning));
    }

    /** The file of {@code --out}. It is replaced, so it must never be a folder's data. */
    static Path outputFile(@Nullable Path out, Path usual, String... endings) {
        if (out != null
                && (Files.isDirectory(out)
                        || Stream.of(endings).noneMatch(out.toString().toLowerCase(Locale.ROOT)::endsWith))) {
            throw new IllegalArgumentException("--out: '" + out + "' must name a file that ends in " + endings[0]);
        }
        return out == null ? usual : out;
    }
}
