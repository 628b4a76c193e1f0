package dev.ringpoll.experiments.peers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** Compiles the Go and C sources that the jar carries, each once, in a folder that lasts as long as this process. */
final class Builds {
    private static final String RESOURCES = "/dev/ringpoll/experiments/peers/";
    private static final List<String> SOURCES =
            List.of("server.h", "ring.h", "echo_epoll.c", "echo_uring.c", "peer.go");

    private static final Set<String> BUILT = new HashSet<>();
    private static @Nullable Path folder;

    private Builds() {}

    static Path c(String name) throws IOException {
        return build(name, Tool.GCC, "-O2", "-pthread", "-o", name, name + ".c");
    }

    static Path go() throws IOException {
        return build("peer", Tool.GO, "build", "-o", "peer", "peer.go");
    }

    private static synchronized Path build(String name, Tool compiler, String... arguments) throws IOException {
        if (!BUILT.contains(name)) {
            var command = new ProcessBuilder(compiler.command(arguments)).directory(folder().toFile());
            // Go's net package would otherwise want a C compiler, for name lookups that the peer never makes.
            command.environment().put("CGO_ENABLED", "0");
            try {
                Tool.run(command);
            } catch (IOException e) {
                throw new IOException(e.getMessage() + "; install or update " + compiler.packages(), e);
            }
            BUILT.add(name);
        }
        return folder().resolve(name);
    }

    private static Path folder() throws IOException {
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
