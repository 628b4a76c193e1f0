package dev.ringpoll.experiments.files;

import static java.nio.file.StandardOpenOption.READ;

import dev.ringpoll.experiments.host.ScratchFile;
import dev.ringpoll.experiments.load.BytePattern;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The file that trials read: a known pattern, on disk and in the page cache. It lasts as long as this process. */
public final class DataFile {
    static final long BYTES = 64 << 20;
    /** Enough for O_DIRECT on any common disk. */
    static final int BLOCK_BYTES = 4096;

    private static final long SEED = 31_908;
    private static @Nullable ScratchFile shared;

    private DataFile() {}

    public static synchronized Path shared() throws IOException {
        if (shared == null) {
            ScratchFile file = ScratchFile.create();
            try {
                fill(file.channel());
            } catch (IOException e) {
                file.close();
                throw e;
            }
            shared = file;
        }
        return shared.path();
    }

    public static Optional<String> whyUnavailable(boolean direct) {
        try (ScratchFile file = ScratchFile.create();
                FileChannel channel = FileChannel.open(file.path(), options(direct));
                Arena arena = Arena.ofConfined()) {
            file.channel().write(ByteBuffer.allocate(BLOCK_BYTES));
            channel.read(arena.allocate(BLOCK_BYTES, BLOCK_BYTES).asByteBuffer(), 0);
            return Optional.empty();
        } catch (IOException | UnsupportedOperationException e) {
            return Optional.of("cannot read a temporary file" + (direct ? " with O_DIRECT" : "") + " (" + e.getMessage()
                    + "); set JAVA_TOOL_OPTIONS=-Djava.io.tmpdir=FOLDER to a folder on ext4 or XFS");
        }
    }

    /** Naming the class of the JDK's O_DIRECT option in source draws a compiler warning that cannot be suppressed. */
    static OpenOption[] options(boolean direct) {
        try {
            Object option = Class.forName("com.sun.nio.file.ExtendedOpenOption")
                    .getField("DIRECT")
                    .get(null);
            return direct ? new OpenOption[] {READ, (OpenOption) option} : new OpenOption[] {READ};
        } catch (ReflectiveOperationException e) {
            throw new UnsupportedOperationException("this JDK has no O_DIRECT option", e);
        }
    }

    static BytePattern contents(Arena arena) {
        return new BytePattern(SEED, arena);
    }

    static void fill(FileChannel file) throws IOException {
        try (Arena arena = Arena.ofConfined()) {
            BytePattern pattern = contents(arena);
            long position = 0;
            while (position < BYTES) {
                int length = (int) Math.min(BytePattern.MAX_SPAN_BYTES, BYTES - position);
                position += file.write(pattern.span(position, length).asByteBuffer(), position);
            }
        }
        file.force(true);
    }
}
