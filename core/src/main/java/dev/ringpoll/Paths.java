package dev.ringpoll;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.Charset;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.nio.file.ProviderMismatchException;

/** Paths as the kernel takes them, in the encoding that the JDK itself uses for file names. */
final class Paths {
    private static final Charset ENCODING = Charset.forName(System.getProperty("sun.jnu.encoding"));

    private Paths() {}

    static byte[] encode(Path path) {
        if (!path.getFileSystem().equals(FileSystems.getDefault())) {
            throw new ProviderMismatchException(path + " is not on the default file system");
        }
        return path.toString().getBytes(ENCODING);
    }

    /** Reads up to the first zero byte. A name that this JVM cannot express as a path comes out empty. */
    static String decode(MemorySegment name) {
        int length = 0;
        while (name.get(ValueLayout.JAVA_BYTE, length) != 0) {
            length++;
        }
        String text = new String(name.asSlice(0, length).toArray(ValueLayout.JAVA_BYTE), ENCODING);
        return ENCODING.newEncoder().canEncode(text) ? text : "";
    }
}
