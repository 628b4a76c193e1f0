package dev.ringpoll.agent.installed;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** An agent to run before ringpoll's. It has the kernel refuse io_uring, as Docker's default profile does. */
public final class Container {
    private static final long PR_SET_SECCOMP = 22;
    private static final long PR_SET_NO_NEW_PRIVS = 38;
    private static final long SECCOMP_MODE_FILTER = 2;

    /** Load the call's number; unless it is 425, io_uring_setup, skip one; return EPERM; allow. */
    private static final long[] FILTER = {
        0x20L, 425L << 32 | 1 << 24 | 0x15, 0x5_0001L << 32 | 6, 0x7fff_0000L << 32 | 6
    };

    private Container() {}

    public static void premain(String options) throws Throwable {
        Linker linker = Linker.nativeLinker();
        MethodHandle prctl = linker.downcallHandle(
                linker.defaultLookup().findOrThrow("prctl"),
                FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG));
        MemorySegment filter = Arena.global().allocateFrom(JAVA_LONG, FILTER);
        MemorySegment program = Arena.global().allocateFrom(JAVA_LONG, FILTER.length, filter.address());
        if ((int) prctl.invoke(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0
                || (int) prctl.invoke(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, program.address(), 0, 0) != 0) {
            throw new AssertionError("cannot install the filter");
        }
    }
}
