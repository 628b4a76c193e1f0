package dev.ringpoll.experiments.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ringpoll.experiments.host.Programs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A program on the PATH that a peer needs. */
enum Tool {
    GCC("gcc", "--version", "gcc, libc6-dev and linux-libc-dev"),
    GO("go", "version", "golang-go"),
    CARGO("cargo", "--version", "cargo and librust-tokio-dev"),
    ERLANG("erl", "+V", "erlang-base"),
    ERLANG_COMPILER("erlc", "-help", "erlang-base"),
    FIO("fio", "--version", "fio");

    private static final Map<Tool, String> VERSIONS = new ConcurrentHashMap<>();

    private final String program;
    private final String versionArgument;
    private final String packages;

    Tool(String program, String versionArgument, String packages) {
        this.program = program;
        this.versionArgument = versionArgument;
        this.packages = packages;
    }

    String packages() {
        return packages;
    }

    /** @throws IOException that names the package, if the program is missing */
    List<String> command(String... arguments) throws IOException {
        if (!Programs.isInstalled(program)) {
            throw new IOException(program + " is not on the PATH; install " + packages);
        }
        List<String> command = new ArrayList<>(List.of(program));
        command.addAll(List.of(arguments));
        return command;
    }

    String version() throws IOException {
        String version = VERSIONS.get(this);
        if (version == null) {
            version = run(command(versionArgument)).lines().findFirst().orElse("unknown");
            VERSIONS.put(this, version);
        }
        return version;
    }

    static String run(List<String> command) throws IOException {
        return run(new ProcessBuilder(command));
    }

    /** Runs a command to its end, with no input, and returns what it printed. */
    static String run(ProcessBuilder command) throws IOException {
        Process process = command.redirectErrorStream(true).start();
        process.getOutputStream().close();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.onExit().join().exitValue() != 0) {
            String said =
                    String.join(" ", output.lines().limit(3).map(String::strip).toList());
            throw new IOException(Path.of(command.command().getFirst()).getFileName() + " failed (" + said + ")");
        }
        return output;
    }
}
