package dev.ringpoll.conformance;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ringpoll.FD;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;

/** The few C calls that the tests need, bound apart from the library's own bindings. */
final class Libc {
    static final int EPERM = 1;
    static final int ENOSYS = 38;
    private static final boolean ARM = System.getProperty("os.arch").equals("aarch64");
    static final int USERFAULTFD = ARM ? 282 : 323;
    static final int IO_URING_SETUP = 425;
    static final int IO_URING_ENTER = 426;
    static final int IO_URING_REGISTER = 427;
    static final int EPOLL_PWAIT = ARM ? 22 : 281;
    private static final int SECCOMP = ARM ? 277 : 317;
    private static final int RLIMIT_NPROC = 6;
    private static final int PR_SET_NO_NEW_PRIVS = 38;
    private static final int SECCOMP_SET_MODE_FILTER = 1;
    private static final int SECCOMP_FILTER_FLAG_TSYNC = 1;
    private static final long SECCOMP_RET_ERRNO = 0x0005_0000L;
    private static final long SECCOMP_RET_ALLOW = 0x7fff_0000L;
    private static final int BPF_LOAD_WORD = 0x20;
    private static final int BPF_JUMP_IF_EQUAL = 0x15;
    private static final int BPF_RETURN = 0x06;

    private static final MethodHandle DOWNCALL = Linker.nativeLinker()
            .downcallHandle(FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG));

    private Libc() {}

    /** Sleeps in a native frame, which pins a virtual thread to its carrier. */
    static void sleepPinned(Duration time) {
        call("usleep", time.toNanos() / 1000);
    }

    /** The kernel's number for an FD, which only its description gives away. */
    static int numberOf(FD fd) {
        return Integer.parseInt(fd.toString().replaceFirst(".*\\(fd (\\d+)\\)", "$1"));
    }

    /** Sets an option behind the runtime's back. */
    static void setSocketOption(FD fd, int level, int name, int value) {
        try (Arena arena = Arena.ofConfined()) {
            long address = arena.allocateFrom(JAVA_INT, value).address();
            assertThat((int) call("setsockopt", numberOf(fd), level, name, address, Integer.BYTES))
                    .isZero();
        }
    }

    /** A write that goes past the runtime, and so has ended when it returns. */
    static void write(FD fd, byte[] bytes) {
        try (Arena arena = Arena.ofConfined()) {
            assertThat(call(
                            "write",
                            numberOf(fd),
                            arena.allocateFrom(JAVA_BYTE, bytes).address(),
                            bytes.length))
                    .isEqualTo(bytes.length);
        }
    }

    static int uid() {
        return (int) call("getuid");
    }

    static Path makeFifo(Path path) {
        try (Arena arena = Arena.ofConfined()) {
            assertThat((int) call("mkfifo", arena.allocateFrom(path.toString()).address(), 0600))
                    .isZero();
        }
        return path;
    }

    /** From now on this process, unless it is root's, can start no thread. */
    static void forbidNewThreads() {
        try (Arena arena = Arena.ofConfined()) {
            assertThat((int) call(
                            "setrlimit",
                            RLIMIT_NPROC,
                            arena.allocateFrom(JAVA_LONG, 1, 1).address()))
                    .isZero();
        }
    }

    static boolean uringAllowed() {
        return Probe.ALLOWED;
    }

    /** Makes a system call fail for good on every thread of this process, as a container's profile does. */
    static void refuse(int systemCall, int errno) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment filter = arena.allocateFrom(
                    JAVA_LONG,
                    instruction(BPF_LOAD_WORD, 0, 0),
                    instruction(BPF_JUMP_IF_EQUAL, 1, systemCall),
                    instruction(BPF_RETURN, 0, SECCOMP_RET_ERRNO | errno),
                    instruction(BPF_RETURN, 0, SECCOMP_RET_ALLOW));
            MemorySegment program = arena.allocateFrom(JAVA_LONG, 4, filter.address());
            assertThat((int) call("prctl", PR_SET_NO_NEW_PRIVS, 1)).isZero();
            assertThat(call("syscall", SECCOMP, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, program.address()))
                    .isZero();
        }
    }

    /** A little-endian sock_filter. */
    private static long instruction(int code, int skipIfFalse, long operand) {
        return code | (long) skipIfFalse << 24 | operand << 32;
    }

    /** On both 64-bit ABIs, integers and pointers travel in registers, and unused ones are ignored. */
    static long call(String function, long... arguments) {
        long[] a = Arrays.copyOf(arguments, 5);
        try {
            return (long) DOWNCALL.invokeExact(
                    Linker.nativeLinker().defaultLookup().findOrThrow(function), a[0], a[1], a[2], a[3], a[4]);
        } catch (Throwable e) {
            throw new AssertionError(function, e);
        }
    }

    private static final class Probe {
        static final boolean ALLOWED = setUpRing(1);
    }

    /** Whether the kernel grants a ring of this size now. */
    static boolean setUpRing(int entries) {
        try (Arena arena = Arena.ofConfined()) {
            long ring = call(
                    "syscall", IO_URING_SETUP, entries, arena.allocate(120, 8).address());
            return ring >= 0 && (int) call("close", ring) == 0;
        }
    }
}
