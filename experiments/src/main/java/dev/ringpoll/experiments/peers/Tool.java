package dev.ringpoll.experiments.peers;

import dev.ringpoll.experiments.host.Programs;
import java.io.IOException;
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
            version = Programs.output(command(versionArgument))
                    .lines()
                    .findFirst()
                    .orElse("unknown");
            VERSIONS.put(this, version);
        }
        return version;
    }
}
