package dev.ringpoll.experiments.cli;

import dev.ringpoll.experiments.Main;
import java.io.PrintWriter;
import java.io.StringWriter;

/** One run of the command line in this JVM. */
public record Invocation(int status, String out, String err) {
    public static Invocation of(String arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int status = Main.commandLine()
                .setOut(new PrintWriter(out, true))
                .setErr(new PrintWriter(err, true))
                .execute(arguments.split(" ", -1));
        return new Invocation(status, out.toString(), err.toString());
    }
}
