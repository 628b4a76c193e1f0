package dev.ringpoll.experiments.cli;

import dev.ringpoll.experiments.Main;
import dev.ringpoll.experiments.measure.Bench;
import dev.ringpoll.experiments.measure.FakeBench;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.stream.Stream;
import picocli.CommandLine;

/** One use of the real command line in this JVM. Given a bench, {@code run} measures on that one. */
public record Invocation(int status, String out, String err) {

    /** Seeded, since the order of the trials decides which of them gets which of a fake bench's noise. */
    public static Invocation run(Bench bench, Path folder, String arguments) {
        String seeded = arguments.contains("--seed") ? arguments : "--seed=1 " + arguments;
        return of(
                bench,
                Stream.concat(Stream.of("run", "--out", folder), Stream.of(seeded.split(" ")))
                        .toArray());
    }

    public static Invocation report(Object... arguments) {
        return of(
                new FakeBench(),
                Stream.concat(Stream.of("report"), Stream.of(arguments)).toArray());
    }

    public static Invocation of(Bench bench, Object... arguments) {
        return execute(commandLine(bench), arguments);
    }

    /** The command line as shipped, with arguments that single spaces separate. */
    public static Invocation of(String arguments) {
        return ofWords(Stream.of(arguments.split(" ", -1)));
    }

    /** The command line as shipped, with arguments that may hold spaces. */
    public static Invocation ofWords(Stream<String> arguments) {
        return execute(Main.commandLine(), arguments.toArray());
    }

    /** Standard output, then standard error. */
    public String output() {
        return out + err;
    }

    private static Invocation execute(CommandLine command, Object[] arguments) {
        var out = new StringWriter();
        var err = new StringWriter();
        int status = command.setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(Stream.of(arguments).map(Object::toString).toArray(String[]::new));
        return new Invocation(status, out.toString(), err.toString());
    }

    static CommandLine commandLine(Bench bench) {
        CommandLine command = Main.commandLine();
        command.getCommandSpec().removeSubcommand("run");
        return command.addSubcommand(new CommandLine(new RunCommand(bench))).setCaseInsensitiveEnumValuesAllowed(true);
    }
}
