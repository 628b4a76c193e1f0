package dev.ringpoll.experiments.cli;

import dev.ringpoll.experiments.render.TerminalReport;
import dev.ringpoll.experiments.results.Results;
import java.util.concurrent.Callable;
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
}
