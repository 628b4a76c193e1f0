package dev.ringpoll.linux;

import static dev.ringpoll.linux.Abi.IPPROTO_TCP;
import static dev.ringpoll.linux.Abi.SOL_SOCKET;
import static dev.ringpoll.linux.Abi.SO_LINGER;
import static dev.ringpoll.linux.Abi.SYS_getsockopt;
import static dev.ringpoll.linux.Abi.SYS_setsockopt;
import static dev.ringpoll.linux.Abi.TCP_INFO;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** {@code setsockopt} and {@code getsockopt} for options that are one or more ints. Each returns 0 or a negated errno. */
public final class SocketOptionCalls {
    private SocketOptionCalls() {}

    public static long set(int fd, int level, int name, int... values) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment value = arena.allocateFrom(JAVA_INT, values);
            return Syscalls.call(SYS_setsockopt, fd, level, name, value.address(), value.byteSize(), 0);
        }
    }

    public static long get(int fd, int level, int name, int[] values) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment value = arena.allocate(JAVA_INT, values.length);
            MemorySegment length = arena.allocateFrom(JAVA_INT, (int) value.byteSize());
            long result = Syscalls.call(SYS_getsockopt, fd, level, name, value.address(), length.address(), 0);
            MemorySegment.copy(value, JAVA_INT, 0, values, 0, values.length);
            return result;
        }
    }

    /** One of the kernel's states, such as {@code TCP_CLOSE}, or 0 if the socket is not a TCP one. */
    public static int tcpState(int fd) {
        int[] info = new int[1];
        get(fd, IPPROTO_TCP, TCP_INFO, info);
        // The state is the first byte of tcp_info.
        return info[0] & 0xFF;
    }

    /** Whether {@code SO_LINGER} asks for a reset. */
    public static boolean resetsOnClose(int fd) {
        int[] onAndSeconds = new int[2];
        return get(fd, SOL_SOCKET, SO_LINGER, onAndSeconds) == 0 && onAndSeconds[0] != 0 && onAndSeconds[1] == 0;
    }

    /** Makes closing the socket send a reset, as the kernel does by itself when it drops bytes that were not read. */
    public static long resetOnClose(int fd) {
        return set(fd, SOL_SOCKET, SO_LINGER, 1, 0);
    }
}
