package dev.ringpoll.linux;

import static dev.ringpoll.linux.Abi.MAP_ANONYMOUS;
import static dev.ringpoll.linux.Abi.MAP_PRIVATE;
import static dev.ringpoll.linux.Abi.PROT_READ;
import static dev.ringpoll.linux.Abi.PROT_WRITE;
import static dev.ringpoll.linux.Abi.SYS_mmap;
import static dev.ringpoll.linux.Abi.SYS_munmap;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import dev.ringpoll.jdk.Trampoline;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/**
 * Native memory by address. One constant segment spans everything, so the compiler folds away the liveness and bounds
 * checks; in return the caller must own what it touches.
 */
public final class Memory {
    public static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);
    public static final int PAGE_BYTES = pageBytes();
    public static final int CACHE_LINE_BYTES = 64;

    private static final VarHandle INT = JAVA_INT.varHandle();
    private static final MethodHandle TO_ARRAY = Trampoline.notInlined(MethodHandles.lookup(), "toArray");
    private static final MethodHandle FROM_ARRAY = Trampoline.notInlined(MethodHandles.lookup(), "fromArray");

    static {
        // A handle allocates at its first call, and when the JDK specialises it after 127. A copy that then found the
        // heap full would lose bytes that have been received.
        byte[] none = {};
        for (int i = 0; i < 256; i++) {
            copy(0, none, 0, 0);
            copy(none, 0, 0, 0);
        }
    }

    private Memory() {}

    /** Maps private pages, which take up no memory until they are touched. Returns the address, or a negated errno. */
    public static long map(long bytes) {
        return Syscalls.call(SYS_mmap, 0, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    }

    public static void unmap(long address, long bytes) {
        Syscalls.call(SYS_munmap, address, bytes, 0);
    }

    public static short getShort(long address) {
        return ALL.get(JAVA_SHORT_UNALIGNED, address);
    }

    public static int getInt(long address) {
        return ALL.get(JAVA_INT_UNALIGNED, address);
    }

    public static int getIntAcquire(long address) {
        return (int) INT.getAcquire(ALL, address);
    }

    public static long getLong(long address) {
        return ALL.get(JAVA_LONG_UNALIGNED, address);
    }

    public static void putShort(long address, int value) {
        ALL.set(JAVA_SHORT_UNALIGNED, address, (short) value);
    }

    public static void putInt(long address, int value) {
        ALL.set(JAVA_INT_UNALIGNED, address, value);
    }

    public static void putIntRelease(long address, int value) {
        INT.setRelease(ALL, address, value);
    }

    public static void putLong(long address, long value) {
        ALL.set(JAVA_LONG_UNALIGNED, address, value);
    }

    public static void putTimespec(long address, long nanos) {
        putLong(address, nanos / 1_000_000_000);
        putLong(address + Long.BYTES, nanos % 1_000_000_000);
    }

    public static void copy(long address, byte[] array, int offset, int length) {
        try {
            TO_ARRAY.invokeExact(address, array, offset, length);
        } catch (Throwable e) {
            throw Trampoline.unchecked(e);
        }
    }

    public static void copy(byte[] array, int offset, long address, int length) {
        try {
            FROM_ARRAY.invokeExact(array, offset, address, length);
        } catch (Throwable e) {
            throw Trampoline.unchecked(e);
        }
    }

    static void toArray(long address, byte[] array, int offset, int length) {
        MemorySegment.copy(ALL, JAVA_BYTE, address, array, offset, length);
    }

    static void fromArray(byte[] array, int offset, long address, int length) {
        MemorySegment.copy(array, offset, ALL, JAVA_BYTE, address, length);
    }

    private static int pageBytes() {
        Linker linker = Linker.nativeLinker();
        try {
            return (int) linker.downcallHandle(
                            linker.defaultLookup().findOrThrow("getpagesize"), FunctionDescriptor.of(JAVA_INT))
                    .invokeExact();
        } catch (Throwable e) {
            throw new LinkageError("getpagesize", e);
        }
    }
}
