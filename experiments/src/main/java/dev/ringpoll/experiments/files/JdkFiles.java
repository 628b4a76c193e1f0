package dev.ringpoll.experiments.files;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** The JDK's way to open a file, with or without O_DIRECT. */
final class JdkFiles {
    private JdkFiles() {}

    static FileChannel open(Path file, boolean direct) throws IOException {
        return direct
                ? FileChannel.open(file, StandardOpenOption.READ, directOption())
                : FileChannel.open(file, StandardOpenOption.READ);
    }

    /** Naming this class in source draws a compiler warning that cannot be suppressed. */
    private static OpenOption directOption() {
        try {
            return (OpenOption) Class.forName("com.sun.nio.file.ExtendedOpenOption")
                    .getField("DIRECT")
                    .get(null);
        } catch (ReflectiveOperationException e) {
            throw new UnsupportedOperationException("this JDK has no O_DIRECT option", e);
        }
    }
}
