package dev.ringpoll.linux;

import static dev.ringpoll.linux.Abi.EACCES;
import static dev.ringpoll.linux.Abi.EADDRINUSE;
import static dev.ringpoll.linux.Abi.EADDRNOTAVAIL;
import static dev.ringpoll.linux.Abi.ECONNREFUSED;
import static dev.ringpoll.linux.Abi.EEXIST;
import static dev.ringpoll.linux.Abi.EHOSTUNREACH;
import static dev.ringpoll.linux.Abi.EMFILE;
import static dev.ringpoll.linux.Abi.ENOENT;
import static dev.ringpoll.linux.Abi.ETIMEDOUT;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.io.IOException;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.net.BindException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.SocketException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;

/** Turns a negated errno into the exception that the JDK would throw, naming the operation and its subject. */
public final class Errno {
    private static final MethodHandle STRERROR = link("strerror").orElseThrow();
    /** Absent before glibc 2.32 and in musl, where the number stands in for the name. */
    private static final Optional<MethodHandle> STRERRORNAME = link("strerrorname_np");

    private Errno() {}

    /** For example {@code ECONNRESET (Connection reset by peer)}. */
    public static String describe(long result) {
        int errno = (int) -result;
        String name = STRERRORNAME.map(handle -> text(handle, errno)).orElse("errno " + errno);
        String cure = errno == EMFILE ? "; close descriptors or raise the limit with ulimit -n" : "";
        return name + " (" + strerror(result) + ")" + cure;
    }

    /** The C library's words alone, such as {@code Broken pipe}. */
    public static String strerror(long result) {
        return text(STRERROR, (int) -result);
    }

    public static IOException ofSocket(String operation, Object subject, long result) {
        String message = message(operation, subject, result);
        boolean connecting = operation.equals("connect");
        return switch ((int) -result) {
            case ECONNREFUSED -> new ConnectException(message);
            case ETIMEDOUT, ENOENT -> connecting ? new ConnectException(message) : new SocketException(message);
            case EHOSTUNREACH -> new NoRouteToHostException(message);
            case EADDRINUSE, EADDRNOTAVAIL, EACCES ->
                connecting || operation.equals("bind") || operation.equals("listen")
                        ? new BindException(message)
                        : new SocketException(message);
            default -> new SocketException(message);
        };
    }

    public static IOException ofPath(String operation, Path path, long result) {
        String reason = operation + ": " + describe(result);
        return switch ((int) -result) {
            case ENOENT -> new NoSuchFileException(path.toString(), null, reason);
            case EACCES -> new AccessDeniedException(path.toString(), null, reason);
            case EEXIST -> new FileAlreadyExistsException(path.toString(), null, reason);
            default -> new FileSystemException(path.toString(), null, reason);
        };
    }

    public static String message(String operation, Object subject, long result) {
        return operation + " " + subject + ": " + describe(result);
    }

    /** Passes on the result of a call that sets up a backend, unless it failed. */
    public static int check(String operation, long result) throws IOException {
        if (result < 0) {
            throw new IOException(operation + ": " + describe(result));
        }
        return (int) result;
    }

    private static String text(MethodHandle function, int errno) {
        try {
            MemorySegment text = (MemorySegment) function.invokeExact(errno);
            return text.address() == 0 ? "errno " + errno : Memory.ALL.getString(text.address());
        } catch (Throwable e) {
            throw new IllegalStateException("cannot describe errno " + errno, e);
        }
    }

    private static Optional<MethodHandle> link(String name) {
        Linker linker = Linker.nativeLinker();
        return linker.defaultLookup()
                .find(name)
                .map(symbol -> linker.downcallHandle(symbol, FunctionDescriptor.of(ADDRESS, JAVA_INT)));
    }
}
