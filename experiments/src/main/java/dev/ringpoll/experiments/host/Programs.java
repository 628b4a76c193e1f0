package dev.ringpoll.experiments.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Finds other programs, and runs those that end by themselves. A long-running program is a {@link ChildProcess}. */
public final class Programs {
    private static final int QUOTED_LINES = 4;

    /** @param output includes standard error, unless the command redirected it */
    public record Result(int status, String output) {
        public String outputOrThrow() throws IOException {
            if (status != 0) {
                throw new IOException("exit status " + status + ": " + quote(output.lines()));
            }
            return output;
        }
    }

    private Programs() {}

    public static Stream<Path> searchPath() {
        return Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1))
                .map(Path::of);
    }

    public static boolean isInstalled(String name) {
        return searchPath().anyMatch(folder -> Files.isExecutable(folder.resolve(name)));
    }

    /** @param words fixed text, split at white space; each further argument stays one word, whatever it holds */
    public static List<String> command(String words, Object... more) {
        return Stream.concat(Stream.of(words.split("\\s+")), Stream.of(more).map(Object::toString))
                .toList();
    }

    /** The word, quoted if a shell would take it apart. */
    public static String forShell(String word) {
        return word.matches("[\\w./=,-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
    }

    /** Runs a command to its end, with no input. */
    public static Result run(ProcessBuilder command) throws IOException {
        Process process = command.redirectErrorStream(command.redirectError().equals(ProcessBuilder.Redirect.PIPE))
                .start();
        process.getOutputStream().close();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        return new Result(process.onExit().join().exitValue(), output);
    }

    /** Returns a command's output, or throws if the command fails. */
    public static String output(List<String> command) throws IOException {
        return run(new ProcessBuilder(command)).outputOrThrow();
    }

    /** The end of what a program said, as one short line. A banner comes first, and the cause last but for a stack trace. */
    static String quote(Stream<String> output) {
        List<String> lines = output.filter(line -> !line.matches("\\s*|\\s+(at |\\.\\.\\. ).*"))
                .map(String::strip)
                .toList();
        String said = String.join(" ", lines.subList(Math.max(0, lines.size() - QUOTED_LINES), lines.size()));
        return said.substring(0, Math.min(said.length(), 600)).replaceAll("\\p{Cc}", " ");
    }
}
