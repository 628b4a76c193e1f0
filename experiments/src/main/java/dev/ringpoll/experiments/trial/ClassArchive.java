package dev.ringpoll.experiments.trial;

import dev.ringpoll.experiments.host.Kernel;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A class-data archive for the measured JVMs, made once, which shortens each one's start. It holds parsed classes, and
 * neither profiles nor compiled code, so every JVM still warms up by itself.
 */
final class ClassArchive {
    private static @Nullable List<String> flags;

    private ClassArchive() {}

    /** The JVM flags that use the archive; none before {@link #prepare}, or if it could not be made. */
    static synchronized List<String> flags() {
        return flags == null ? List.of() : flags;
    }

    static synchronized void prepare() throws IOException, InterruptedException {
        if (flags != null) {
            return;
        }
        flags = List.of();
        // The JVM archives classes from jars only.
        if (!Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .allMatch(entry -> entry.endsWith(".jar"))) {
            return;
        }
        Path archive = Files.createTempFile("ringpoll-", ".jsa");
        archive.toFile().deleteOnExit();
        List<String> command = Jvm.command(ServerChild.class, 0, List.of("backend=auto"));
        command.add(1, "-XX:ArchiveClassesAtExit=" + archive);
        try (ChildProcess child = new ChildProcess(Kernel.allowedCpus(), command)) {
            ControlChannel.memory(child);
            if (child.endsWellWithoutInput()) {
                flags = List.of("-XX:SharedArchiveFile=" + archive);
            }
        }
    }
}
