package dev.ringpoll;

import static dev.ringpoll.linux.Abi.AT_EMPTY_PATH;
import static dev.ringpoll.linux.Abi.AT_FDCWD;
import static dev.ringpoll.linux.Abi.EISDIR;
import static dev.ringpoll.linux.Abi.F_SETFL;
import static dev.ringpoll.linux.Abi.O_CLOEXEC;
import static dev.ringpoll.linux.Abi.O_NONBLOCK;
import static dev.ringpoll.linux.Abi.STATX;
import static dev.ringpoll.linux.Abi.STATX_TYPE;
import static dev.ringpoll.linux.Abi.SYS_fcntl;
import static dev.ringpoll.linux.Abi.SYS_openat;
import static dev.ringpoll.linux.Abi.SYS_pipe2;
import static dev.ringpoll.linux.Abi.SYS_statx;
import static dev.ringpoll.linux.Abi.S_IFDIR;
import static dev.ringpoll.linux.Abi.S_IFIFO;
import static dev.ringpoll.linux.Abi.S_IFMT;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import dev.ringpoll.linux.Abi;
import dev.ringpoll.linux.Errno;
import dev.ringpoll.linux.Syscalls;
import dev.ringpoll.spi.CallHistory;
import dev.ringpoll.spi.Descriptor;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** Opens files and pipes. */
final class FileOpener {
    /** rw-rw-rw-, less the umask. */
    private static final int CREATE_MODE = 0666;

    private FileOpener() {}

    static Handle open(Handles handles, Path path, OpenFlags flags) throws IOException {
        handles.requireOpen();
        try (Arena arena = Arena.ofConfined()) {
            byte[] bytes = Paths.encode(path);
            MemorySegment name = arena.allocateFrom(JAVA_BYTE, Arrays.copyOf(bytes, bytes.length + 1));
            long fd = handles.scheduler.blockingCall(
                    new CallHistory(), SYS_openat, AT_FDCWD, name.address(), flags.bits(), CREATE_MODE);
            if (fd < 0) {
                throw Errno.ofPath("open", path, fd);
            }
            int type = typeOf(fd, arena);
            if (type == S_IFIFO) {
                // Only now, since a non-blocking open would not wait for the other end.
                Syscalls.call(SYS_fcntl, fd, F_SETFL, O_NONBLOCK);
                return pipeEnd(handles, (int) fd, path, flags.isReadable(), flags.isWritable());
            }
            Handle file = handles.adopt(
                    (int) fd, Descriptor.Kind.FILE, path, descriptor -> new RegularFile(handles, descriptor, flags));
            try {
                if (type == S_IFDIR) {
                    throw Errno.ofPath("open", path, -EISDIR);
                }
                if (flags.deleteOnClose()) {
                    Files.delete(path);
                }
                return file;
            } catch (IOException e) {
                Handles.abandon(file, e);
                throw e;
            }
        }
    }

    static IoRuntime.Pipe pipe(Handles handles) throws IOException {
        int[] ends;
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment pair = arena.allocate(JAVA_INT, 2);
            Errno.check("pipe", Syscalls.call(SYS_pipe2, pair.address(), O_NONBLOCK | O_CLOEXEC, 0));
            ends = pair.toArray(JAVA_INT);
        }
        Handle source;
        try {
            source = pipeEnd(handles, ends[0], "source", true, false);
        } catch (IOException e) {
            Syscalls.close(ends[1]);
            throw e;
        }
        try {
            return new IoRuntime.Pipe(new FD(source), new FD(pipeEnd(handles, ends[1], "sink", false, true)));
        } catch (IOException e) {
            Handles.abandon(source, e);
            throw e;
        }
    }

    private static Handle pipeEnd(Handles handles, int fd, Object subject, boolean readable, boolean writable)
            throws IOException {
        return handles.adopt(
                fd, Descriptor.Kind.PIPE, subject, descriptor -> new Pollable(handles, descriptor, readable, writable));
    }

    /** The S_IFMT bits. If the kernel will not say they are 0, and the file is served as a regular one. */
    private static int typeOf(long fd, Arena arena) {
        MemorySegment status = arena.allocate(STATX.byteSize(), Long.BYTES);
        Syscalls.call(SYS_statx, fd, arena.allocateFrom("").address(), AT_EMPTY_PATH, STATX_TYPE, status.address(), 0);
        return status.get(JAVA_SHORT, Abi.offset(STATX, "stx_mode")) & S_IFMT;
    }
}
