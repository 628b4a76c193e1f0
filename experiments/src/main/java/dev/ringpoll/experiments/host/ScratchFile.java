package dev.ringpoll.experiments.host;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/**
 * A temporary file on a disk. It is unlinked from the start, so it goes away however this process ends.
 *
 * @param path where this user's processes can open it, for as long as the channel is open
 */
public record ScratchFile(FileChannel channel, Path path) implements Closeable {
    private static final Set<String> IN_MEMORY = Set.of("tmpfs", "ramfs");

    public static ScratchFile create() throws IOException {
        Path file = Files.createTempFile(diskFolder(), "ringpoll-", ".data").toRealPath();
        FileChannel channel = FileChannel.open(file, READ, WRITE, DELETE_ON_CLOSE);
        Path ownDescriptors = Path.of("/proc/self/fd").toRealPath();
        try (DirectoryStream<Path> descriptors = Files.newDirectoryStream(ownDescriptors)) {
            for (Path descriptor : descriptors) {
                if (target(descriptor).startsWith(file.toString())) {
                    return new ScratchFile(channel, descriptor);
                }
            }
        }
        channel.close();
        throw new IOException("cannot find " + file + " in " + ownDescriptors + "; is /proc mounted?");
    }

    private static String target(Path descriptor) throws IOException {
        try {
            return Files.readSymbolicLink(descriptor).toString();
        } catch (NoSuchFileException closedMeanwhile) {
            return "";
        }
    }

    private static Path diskFolder() throws IOException {
        for (String name : List.of(System.getProperty("java.io.tmpdir"), "/var/tmp", ".")) {
            Path folder = Path.of(name);
            if (Files.isWritable(folder)
                    && !IN_MEMORY.contains(Files.getFileStore(folder).type())) {
                return folder;
            }
        }
        throw new IOException("found no writable folder on a disk; run the command from one");
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
