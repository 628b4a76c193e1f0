package dev.ringpoll.linux;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.ProviderMismatchException;

/**
 * Converts between a path and the bytes that the JDK would pass to the kernel for it. A name need not be valid text, so
 * a path's string can lose bytes. Its URI escapes each byte, and is the only public form that keeps them all.
 */
public final class PathBytes {
    private static final Path ROOT = Path.of("/");
    private static final Path EMPTY = Path.of("");

    /** False after {@code -Duser.dir}, when the JDK resolves relative paths itself. */
    private static final boolean KERNEL_RESOLVES_RELATIVE_PATHS = isInWorkingDirectory();

    private PathBytes() {}

    public static byte[] encode(Path path) {
        if (!path.getFileSystem().equals(FileSystems.getDefault())) {
            throw new ProviderMismatchException(path + " is not on the default file system");
        }
        if (path.equals(EMPTY)) {
            return new byte[0];
        }
        Path resolved = KERNEL_RESOLVES_RELATIVE_PATHS ? path : path.toAbsolutePath();
        String text = resolved.toString();
        // Making a URI costs a system call, and ASCII is the same in every encoding of file names.
        return (text.chars().allMatch(c -> c < 0x80 && c != '?') ? text : unescapedUri(resolved)).getBytes(ISO_8859_1);
    }

    public static Path decode(byte[] name) {
        if (name.length == 0) {
            return EMPTY;
        }
        StringBuilder uri = new StringBuilder("file:///");
        for (String part : new String(name, ISO_8859_1).split("/", -1)) {
            part.chars().forEach(c -> uri.append("%%%02X".formatted(c)));
            uri.append(part.isEmpty() ? "" : "/");
        }
        Path rooted = Path.of(URI.create(uri.toString()));
        return name[0] == '/' ? rooted : rooted.subpath(0, rooted.getNameCount());
    }

    /** One character for each byte of the path. */
    private static String unescapedUri(Path path) {
        String escaped = ROOT.resolve(path).toUri().getRawPath();
        String rooted = URLDecoder.decode(escaped.replace("+", "%2B"), ISO_8859_1);
        return rooted.substring(path.isAbsolute() ? 0 : 1, rooted.length() - (rooted.endsWith("/") ? 1 : 0));
    }

    private static boolean isInWorkingDirectory() {
        try {
            return Files.isSameFile(EMPTY, Path.of("/proc/self/cwd"));
        } catch (IOException _) {
            // An absolute path is right either way, unless the directory is renamed.
            return false;
        }
    }
}
