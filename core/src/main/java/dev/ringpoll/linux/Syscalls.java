package dev.ringpoll.linux;

import static dev.ringpoll.jdk.Trampoline.unchecked;
import static dev.ringpoll.linux.Abi.EINTR;
import static dev.ringpoll.linux.Abi.FIONREAD;
import static dev.ringpoll.linux.Abi.POLLFD;
import static dev.ringpoll.linux.Abi.RLIMIT;
import static dev.ringpoll.linux.Abi.SYS_close;
import static dev.ringpoll.linux.Abi.SYS_ioctl;
import static dev.ringpoll.linux.Abi.SYS_ppoll;
import static dev.ringpoll.linux.Abi.SYS_prlimit64;
import static dev.ringpoll.linux.Abi.TIMESPEC;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import dev.ringpoll.jdk.Trampoline;
import dev.ringpoll.jdk.VirtualThreads;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;

/** Raw system calls through libc's {@code syscall}. Each returns the result, or the negated errno as the kernel does. */
public final class Syscalls {
    private static final long ERRNO_OFFSET = Abi.offset(Linker.Option.captureStateLayout(), "errno");
    private static final long IOV_BASE = Abi.offset(Abi.IOVEC, "iov_base");
    private static final long IOV_LEN = Abi.offset(Abi.IOVEC, "iov_len");
    private static final MethodHandle ORDINARY = link(JAVA_LONG);
    private static final MethodHandle ORDINARY_ON_SEGMENT = link(ADDRESS);
    private static final MethodHandle CRITICAL = link(JAVA_LONG, Linker.Option.critical(false));
    private static final MethodHandle CRITICAL_ON_HEAP = link(ADDRESS, Linker.Option.critical(true));

    private static final MethodHandle ORDINARY_CALL = Trampoline.notInlined(MethodHandles.lookup(), "ordinaryCall");
    private static final MethodHandle CRITICAL_CALL = Trampoline.notInlined(MethodHandles.lookup(), "criticalCall");
    private static final MethodHandle ARRAY_CALL = Trampoline.notInlined(MethodHandles.lookup(), "criticalArrayCall");
    private static final MethodHandle SLICE_CALL = Trampoline.notInlined(MethodHandles.lookup(), "criticalSliceCall");

    private Syscalls() {}

    /** A call that may block. */
    public static long call(int number, long a1, long a2, long a3, long a4, long a5, long a6) {
        try {
            return (long) ORDINARY_CALL.invokeExact(number, a1, a2, a3, a4, a5, a6);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    public static long call(int number, long a1, long a2, long a3) {
        return call(number, a1, a2, a3, 0, 0, 0);
    }

    /** A call whose result is of no use. It needs no state of the thread's own, so it takes no lock on any thread. */
    public static void callAndForget(int number, long a1, long a2, long a3) {
        try {
            long _ = (long) ORDINARY.invokeExact(SyscallThread.DISCARDED_STATE, (long) number, a1, a2, a3, 0L, 0L, 0L);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    /** A call that may block, on native memory whose arena cannot be closed meanwhile. */
    public static long call(int number, long a1, MemorySegment buffer, long a3, long a4, long a5, long a6) {
        MemorySegment state = SyscallThread.currentCallState();
        try {
            return decode(
                    (long) ORDINARY_ON_SEGMENT.invokeExact(state, (long) number, a1, buffer, a3, a4, a5, a6), state);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    /**
     * A call that cannot block, not even in a page fault: never pass it a caller's native memory, which may be a mapped
     * file. It skips the thread-state transition, and so holds off safepoints while it runs.
     */
    public static long fast(int number, long a1, long a2, long a3, long a4, long a5, long a6) {
        try {
            return (long) CRITICAL_CALL.invokeExact(number, a1, a2, a3, a4, a5, a6);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    /** A call that cannot block, on part of an array. */
    public static long fast(int number, long a1, byte[] array, int offset, long a3, long a4, long a5, long a6) {
        try {
            return offset == 0
                    ? (long) ARRAY_CALL.invokeExact(number, a1, array, a3, a4, a5, a6)
                    : (long) SLICE_CALL.invokeExact(number, a1, array, offset, a3, a4, a5, a6);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    /** A call that cannot block, on a segment in the heap. */
    public static long fast(int number, long a1, MemorySegment buffer, long a3, long a4, long a5, long a6) {
        MemorySegment state = SyscallThread.currentCallState();
        try {
            return decode((long) CRITICAL_ON_HEAP.invokeExact(state, (long) number, a1, buffer, a3, a4, a5, a6), state);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    /** Never retried: Linux releases the number even when {@code close} reports EINTR. */
    public static long close(int fd) {
        return call(SYS_close, fd, 0, 0);
    }

    /** Reads what is in the page cache. Returns the count, 0 at the end, or a negated errno: EAGAIN if nothing is cached. */
    public static long readCached(int fd, long address, int length, long position) {
        // The vector is the carrier's, so the thread must stay on that until the call.
        VirtualThreads.pin();
        try {
            long vector = SyscallThread.scratchAddress();
            Memory.putLong(vector + IOV_BASE, address);
            Memory.putLong(vector + IOV_LEN, length);
            return call(Abi.SYS_preadv2, fd, vector, 1, position, 0, Abi.RWF_NOWAIT);
        } finally {
            VirtualThreads.unpin();
        }
    }

    /** How many bytes wait to be read from a socket, pipe or terminal, or a negated errno. */
    public static long queuedBytes(int fd) {
        return queueLength(fd, FIONREAD);
    }

    /** How many of the bytes written to a TCP socket its peer has not acknowledged, or a negated errno. */
    public static long unacknowledgedBytes(int fd) {
        return queueLength(fd, Abi.TIOCOUTQ);
    }

    private static long queueLength(int fd, int request) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment queued = arena.allocate(JAVA_INT);
            long result = call(SYS_ioctl, fd, request, queued.address());
            return result < 0 ? result : Math.max(queued.get(JAVA_INT, 0), 0);
        }
    }

    /** Blocks until one descriptor has one of the events, a hang-up or an error. Returns those, or 0 after the timeout. */
    public static int poll(int fd, int events, long timeoutNanos) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment request = arena.allocate(POLLFD);
            request.set(JAVA_INT, Abi.offset(POLLFD, "fd"), fd);
            request.set(JAVA_SHORT, Abi.offset(POLLFD, "events"), (short) events);
            long timeout = arena.allocate(TIMESPEC).address();
            Memory.putTimespec(timeout, timeoutNanos);
            long result;
            do {
                // The kernel leaves the time that remains in the timeout.
                result = call(SYS_ppoll, request.address(), 1, timeout);
            } while (result == -EINTR);
            return request.get(JAVA_SHORT, Abi.offset(POLLFD, "revents"));
        }
    }

    /** The soft limit on a resource; {@code Long.MAX_VALUE} if there is none. */
    public static long softLimit(int resource) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment limit = arena.allocate(RLIMIT);
            call(SYS_prlimit64, 0, resource, 0, limit.address(), 0, 0);
            long soft = limit.get(JAVA_LONG, Abi.offset(RLIMIT, "rlim_cur"));
            return soft < 0 ? Long.MAX_VALUE : soft;
        }
    }

    static long ordinaryCall(int number, long a1, long a2, long a3, long a4, long a5, long a6) throws Throwable {
        MemorySegment state = callState();
        return decode((long) ORDINARY.invokeExact(state, (long) number, a1, a2, a3, a4, a5, a6), state);
    }

    static long criticalCall(int number, long a1, long a2, long a3, long a4, long a5, long a6) throws Throwable {
        MemorySegment state = callState();
        return decode((long) CRITICAL.invokeExact(state, (long) number, a1, a2, a3, a4, a5, a6), state);
    }

    static long criticalArrayCall(int number, long a1, byte[] array, long a3, long a4, long a5, long a6)
            throws Throwable {
        MemorySegment state = callState();
        MemorySegment buffer = MemorySegment.ofArray(array);
        return decode((long) CRITICAL_ON_HEAP.invokeExact(state, (long) number, a1, buffer, a3, a4, a5, a6), state);
    }

    /** Whether the compiler inlines the slicing depends on what else the program has sliced, so this one may allocate. */
    static long criticalSliceCall(int number, long a1, byte[] array, int offset, long a3, long a4, long a5, long a6)
            throws Throwable {
        MemorySegment state = callState();
        MemorySegment buffer = MemorySegment.ofArray(array).asSlice(offset);
        return decode((long) CRITICAL_ON_HEAP.invokeExact(state, (long) number, a1, buffer, a3, a4, a5, a6), state);
    }

    /** The class check tells the compiler the exact class, whatever other kinds of segment the program has sliced. */
    private static MemorySegment callState() {
        MemorySegment state = SyscallThread.currentCallState();
        if (state.getClass() != Memory.ALL.getClass()) {
            throw new AssertionError(state.getClass());
        }
        return state;
    }

    private static long decode(long result, MemorySegment state) {
        return result == -1 ? -Memory.getInt(state.address() + ERRNO_OFFSET) : result;
    }

    private static MethodHandle link(MemoryLayout secondArgument, Linker.Option... extra) {
        Linker linker = Linker.nativeLinker();
        List<Linker.Option> options = new ArrayList<>(List.of(extra));
        options.add(Linker.Option.captureCallState("errno"));
        options.add(Linker.Option.firstVariadicArg(1));
        return linker.downcallHandle(
                linker.defaultLookup().findOrThrow("syscall"),
                FunctionDescriptor.of(
                        JAVA_LONG, JAVA_LONG, JAVA_LONG, secondArgument, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG),
                options.toArray(Linker.Option[]::new));
    }
}
