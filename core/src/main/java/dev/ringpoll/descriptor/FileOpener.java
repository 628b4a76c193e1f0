package dev.ringpoll.descriptor;

import static dev.ringpoll.linux.Abi.AT_FDCWD;
import static dev.ringpoll.linux.Abi.EAGAIN;
import static dev.ringpoll.linux.Abi.ENXIO;
import static dev.ringpoll.linux.Abi.F_SETFL;
import static dev.ringpoll.linux.Abi.O_CLOEXEC;
import static dev.ringpoll.linux.Abi.O_NONBLOCK;
import static dev.ringpoll.linux.Abi.SYS_fcntl;
import static dev.ringpoll.linux.Abi.SYS_openat;
import static dev.ringpoll.linux.Abi.SYS_pipe2;
import static dev.ringpoll.linux.Abi.SYS_unlinkat;
import static dev.ringpoll.linux.Abi.S_IFBLK;
import static dev.ringpoll.linux.Abi.S_IFIFO;
import static dev.ringpoll.linux.Abi.S_IFREG;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.ringpoll.linux.Errno;
import dev.ringpoll.linux.FileStatus;
import dev.ringpoll.linux.PathBytes;
import dev.ringpoll.linux.Syscalls;
import dev.ringpoll.spi.CallHistory;
import dev.ringpoll.spi.Descriptor;
import dev.ringpoll.thread.StackRoom;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Opens files and pipes, and picks the handle for each kind. */
public final class FileOpener {
    /** rw-rw-rw-, less the umask. */
    private static final int CREATE_MODE = 0666;

    private FileOpener() {}

    public static Handle open(Handles handles, Path path, OpenFlags flags) throws IOException {
        StackRoom.require();
        int fd;
        try (Arena arena = Arena.ofConfined()) {
            // To the JDK the empty path is the working directory.
            byte[] bytes = PathBytes.encode(path.toString().isEmpty() ? path.resolve(".") : path);
            long name = arena.allocateFrom(JAVA_BYTE, Arrays.copyOf(bytes, bytes.length + 1))
                    .address();
            fd = openNonBlocking(handles, path, name, flags);
            if (flags.deleteOnClose()) {
                // As in the JDK, a name that cannot be removed is no error.
                handles.scheduler.blockingCall(new CallHistory(), SYS_unlinkat, AT_FDCWD, name, 0, 0);
            }
        }
        int type = FileStatus.typeOf(fd);
        if (type == S_IFIFO) {
            return adoptFifo(handles, fd, path, flags);
        }
        boolean pollable = FileStatus.isPollable(fd);
        boolean regular = type == S_IFBLK || (type == S_IFREG && FileStatus.isStored(fd, pollable));
        if (regular || !pollable) {
            // Clear the O_NONBLOCK that was set only for the open.
            check(fd, path, Syscalls.call(SYS_fcntl, fd, F_SETFL, flags.bits()));
        }
        return handles.<Handle>adopt(
                fd,
                () -> regular
                        ? new RegularFile(handles, fd, path, flags, type == S_IFBLK)
                        : new SpecialFile(handles, fd, Descriptor.Kind.FILE, path, flags, pollable));
    }

    /** The source and the sink of a new pipe. */
    public static List<Handle> pipe(Handles handles) throws IOException {
        StackRoom.require();
        int[] ends;
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment pair = arena.allocate(JAVA_INT, 2);
            Errno.check("pipe", Syscalls.call(SYS_pipe2, pair.address(), O_NONBLOCK | O_CLOEXEC, 0));
            ends = pair.toArray(JAVA_INT);
        }
        Handle source;
        try {
            source = pipeEnd(handles, ends[0], "source", true);
        } catch (IOException e) {
            Syscalls.close(ends[1]);
            throw e;
        }
        try {
            return List.of(source, pipeEnd(handles, ends[1], "sink", false));
        } catch (IOException e) {
            Handles.closeAfterFailure(source, e);
            throw e;
        }
    }

    /**
     * Nothing can end a blocking {@code open}, so this method retries a non-blocking one while a FIFO has no reader, or
     * another process has yet to give up its lease on the file.
     */
    private static int openNonBlocking(Handles handles, Path path, long name, OpenFlags flags) throws IOException {
        for (long pauses = 0; ; pauses++) {
            handles.requireOpen();
            long fd = handles.scheduler.blockingCall(
                    new CallHistory(), SYS_openat, AT_FDCWD, name, flags.bits() | O_NONBLOCK, CREATE_MODE);
            if (fd >= 0) {
                return (int) fd;
            }
            if (fd != -EAGAIN && (fd != -ENXIO || FileStatus.typeAt(name) != S_IFIFO)) {
                throw Errno.ofPath("open", path, fd);
            }
            LockSupport.parkNanos(path, Backoff.nanos(pauses));
            if (Thread.currentThread().isInterrupted()) {
                throw new InterruptedIOException("open " + path + ": interrupted");
            }
        }
    }

    private static Fifo adoptFifo(Handles handles, int fd, Path path, OpenFlags flags) throws IOException {
        Fifo fifo = handles.adopt(fd, () -> new Fifo(handles, fd, path, flags));
        try {
            if (!flags.isWritable()) {
                fifo.awaitWriter();
            }
            return fifo;
        } catch (IOException e) {
            Handles.closeAfterFailure(fifo, e);
            throw e;
        }
    }

    private static Handle pipeEnd(Handles handles, int fd, String name, boolean readable) throws IOException {
        return handles.adopt(fd, () -> new Pollable(handles, fd, Descriptor.Kind.PIPE, name, readable, !readable));
    }

    private static void check(int fd, Path path, long result) throws IOException {
        if (result < 0) {
            Syscalls.close(fd);
            throw Errno.ofPath("open", path, result);
        }
    }
}
