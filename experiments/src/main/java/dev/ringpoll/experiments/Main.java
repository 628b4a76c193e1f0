package dev.ringpoll.experiments;

import dev.ringpoll.experiments.cli.AdviseCommand;
import dev.ringpoll.experiments.cli.CompareCommand;
import dev.ringpoll.experiments.cli.DoctorCommand;
import dev.ringpoll.experiments.cli.HostCommand;
import dev.ringpoll.experiments.cli.ListCommand;
import dev.ringpoll.experiments.cli.LoadCommand;
import dev.ringpoll.experiments.cli.PaperCommand;
import dev.ringpoll.experiments.cli.ReportCommand;
import dev.ringpoll.experiments.cli.RunCommand;
import dev.ringpoll.experiments.cli.ServeCommand;
import dev.ringpoll.experiments.soak.SoakCommand;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The {@code ringpoll} command. */
@Command(
        name = "ringpoll",
        description = "Measures one blocking read over epoll and over io_uring.",
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {
            RunCommand.class,
            CompareCommand.class,
            ListCommand.class,
            ReportCommand.class,
            PaperCommand.class,
            SoakCommand.class,
            ServeCommand.class,
            LoadCommand.class,
            AdviseCommand.class,
            DoctorCommand.class,
            HostCommand.class
        })
public final class Main {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help and exit.")
    boolean help;

    private Main() {}

    public static void main(String[] args) {
        System.exit(commandLine().execute(args));
    }

    /** The whole command tree, set up to turn bad input into one message. */
    public static CommandLine commandLine() {
        return new CommandLine(new Main())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setSubcommandsCaseInsensitive(true)
                .setExpandAtFiles(false)
                .setParameterExceptionHandler((problem, _) -> reportUsage(problem))
                .setExecutionExceptionHandler(Main::reportFailure);
    }

    private static int reportUsage(ParameterException problem) {
        CommandLine command = problem.getCommandLine();
        command.getErr().println("ringpoll: " + problem.getMessage());
        UnmatchedArgumentException.printSuggestions(problem, command.getErr());
        command.getErr().println("See '" + command.getCommandSpec().qualifiedName() + " --help'.");
        return ExitCode.USAGE;
    }

    /** Anything but bad input and the world's errors is a bug, and keeps its stack trace. */
    private static int reportFailure(Exception failure, CommandLine command, ParseResult parsed) throws Exception {
        Exception cause = failure instanceof UncheckedIOException unchecked && unchecked.getCause() != null
                ? unchecked.getCause()
                : failure;
        if (!(cause instanceof IllegalArgumentException || cause instanceof IOException)) {
            throw failure;
        }
        // Some file exceptions hold only a path, and say what went wrong by their type.
        boolean bare = cause.getMessage() == null || (cause instanceof FileSystemException f && f.getReason() == null);
        command.getErr().println("ringpoll: " + (bare ? cause : cause.getMessage()));
        return cause instanceof IOException ? ExitCode.SOFTWARE : ExitCode.USAGE;
    }
}
