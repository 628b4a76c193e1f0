package dev.ringpoll.experiments.peers;

import dev.ringpoll.experiments.host.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** Compiles the peers' sources, which the jar carries, each once, in a folder that lasts as long as this process. */
final class Builds {
    private static final String RESOURCES = "/dev/ringpoll/experiments/peers/";
    private static final List<String> SOURCES = List.of(
            "server.h",
            "ring.h",
            "echo_poll.c",
            "echo_epoll.c",
            "echo_uring.c",
            "echo_libuv.c",
            "peer.go",
            "Cargo.toml",
            "echo_tokio.rs",
            "echo_erlang.erl");

    /** Where Debian's librust packages put their crates. */
    private static final String CRATES = "/usr/share/cargo/registry";

    private static final Pattern LOCKED_TOKIO = Pattern.compile("name = \"tokio\"\\Rversion = \"(.*)\"");

    private static final Set<String> BUILT = new HashSet<>();
    private static @Nullable Path folder;

    private Builds() {}

    static Path c(String name) throws IOException {
        return build(name, Tool.GCC.packages(), Tool.GCC, "-O2", "-pthread", "-o", name, name + ".c");
    }

    static Path libuv() throws IOException {
        return build(
                "echo_libuv", "libuv1-dev", Tool.GCC, "-O2", "-pthread", "-o", "echo_libuv", "echo_libuv.c", "-luv");
    }

    static Path go() throws IOException {
        return build("peer", Tool.GO.packages(), Tool.GO, "build", "-o", "peer", "peer.go");
    }

    static Path tokio() throws IOException {
        return build(
                "target/release/echo_tokio",
                "librust-tokio-dev",
                Tool.CARGO,
                "build",
                "--quiet",
                "--release",
                "--offline",
                "--target-dir",
                "target",
                "--config",
                "source.crates-io.replace-with='packaged'",
                "--config",
                "source.packaged.directory='" + CRATES + "'");
    }

    static String tokioVersion() throws IOException {
        tokio();
        Matcher locked = LOCKED_TOKIO.matcher(Files.readString(folder().resolve("Cargo.lock")));
        return "tokio " + (locked.find() ? locked.group(1) : "of unknown version");
    }

    static Path erlang() throws IOException {
        return build("echo_erlang.beam", Tool.ERLANG_COMPILER.packages(), Tool.ERLANG_COMPILER, "echo_erlang.erl");
    }

    /** @param packages what a failure is likely to be cured by */
    private static synchronized Path build(String product, String packages, Tool compiler, String... arguments)
            throws IOException {
        if (!BUILT.contains(product)) {
            var command = new ProcessBuilder(compiler.command(arguments)).directory(folder().toFile());
            // Go's net package would otherwise want a C compiler, for name lookups that the peer never makes.
            command.environment().put("CGO_ENABLED", "0");
            try {
                Programs.run(command).outputOrThrow();
            } catch (IOException e) {
                throw new IOException(e.getMessage() + "; install or update " + packages, e);
            }
            BUILT.add(product);
        }
        return folder().resolve(product);
    }

    private static synchronized Path folder() throws IOException {
        if (folder == null) {
            Path created = Files.createTempDirectory("ringpoll-peers-");
            Runtime.getRuntime().addShutdownHook(new Thread(() -> FileUtils.deleteQuietly(created.toFile())));
            for (String source : SOURCES) {
                Files.write(created.resolve(source), IOUtils.resourceToByteArray(RESOURCES + source));
            }
            folder = created;
        }
        return folder;
    }
}
