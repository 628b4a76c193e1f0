package dev.ringpoll.linux;

import static dev.ringpoll.linux.Abi.AT_FDCWD;
import static dev.ringpoll.linux.Abi.O_CLOEXEC;
import static dev.ringpoll.linux.Abi.PR_SET_TIMERSLACK;
import static dev.ringpoll.linux.Abi.SYS_clock_gettime;
import static dev.ringpoll.linux.Abi.SYS_gettid;
import static dev.ringpoll.linux.Abi.SYS_openat;
import static dev.ringpoll.linux.Abi.SYS_prctl;
import static dev.ringpoll.linux.Abi.SYS_read;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;

/** This process's threads as the kernel sees them. It takes none of the JDK's locks, as reading a file there would. */
public final class KernelThreads {
    /** Enough for the id, the name in brackets and the state, or for two counts of nanoseconds. */
    private static final int PREFIX_BYTES = 48;

    /** The low bits of a clock's id, as in the kernel's {@code MAKE_THREAD_CPUCLOCK} with {@code CPUCLOCK_SCHED}. */
    private static final int THREAD_CPU_CLOCK = 6;

    private KernelThreads() {}

    public static int currentId() {
        return (int) Syscalls.call(SYS_gettid, 0, 0, 0);
    }

    /**
     * Lowers the calling thread's timer slack. Its poll timeouts serve as timers, and the kernel would otherwise round
     * them by 50 µs.
     */
    public static void tightenTimers() {
        Syscalls.call(SYS_prctl, PR_SET_TIMERSLACK, 10_000, 0);
    }

    /** The CPU time that a thread of this process has used, or 0 if it has ended. */
    public static long cpuNanos(int id) {
        long time = SyscallThread.scratchAddress();
        return Syscalls.call(SYS_clock_gettime, ~id << 3 | THREAD_CPU_CLOCK, time, 0) < 0
                ? 0
                : Memory.getLong(time) * 1_000_000_000 + Memory.getLong(time + Long.BYTES);
    }

    /** Whether a thread runs or waits only for a CPU. False if /proc does not say. */
    public static boolean isRunnable(int id) {
        String stat = readStart(id, "stat");
        return stat.startsWith("R", stat.lastIndexOf(") ") + 2);
    }

    /** How long a thread has been runnable without running, or -1 if /proc does not say. */
    public static long delayNanos(int id) {
        String text = readStart(id, "schedstat");
        int start = text.indexOf(' ') + 1;
        int end = text.indexOf(' ', start);
        return end < 0 ? -1 : Long.parseLong(text, start, end, 10);
    }

    private static String readStart(int id, String file) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment path = arena.allocateFrom("/proc/self/task/" + id + "/" + file);
            MemorySegment text = arena.allocate(PREFIX_BYTES + 1);
            long fd = Syscalls.call(SYS_openat, AT_FDCWD, path.address(), O_CLOEXEC);
            if (fd < 0) {
                return "";
            }
            try {
                Syscalls.call(SYS_read, fd, text.address(), PREFIX_BYTES);
            } finally {
                Syscalls.close((int) fd);
            }
            return text.getString(0, StandardCharsets.ISO_8859_1);
        } catch (OutOfMemoryError _) {
            // The monitor must go on, since a timer of its own may lead to memory being freed.
            return "";
        }
    }
}
