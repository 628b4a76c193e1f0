package dev.ringpoll.conformance;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.nio.file.Path;

/** The keyboard and screen of a new pseudo-terminal in raw mode. Closing it hangs up. */
final class Terminal implements ByteChannel {
    private static final int READ_WRITE_CLOSE_ON_EXEC = 2 | 0x80000;

    /** What a program opens. */
    final Path path;

    private int master = (int) Libc.call("posix_openpt", READ_WRITE_CLOSE_ON_EXEC);

    Terminal() {
        path = makeRaw(master);
    }

    /** Sets up the terminal that belongs to an open /dev/ptmx, and returns its path. */
    static Path makeRaw(int master) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment name = arena.allocate(64);
            long settings = arena.allocate(256).address();
            assertThat((int) Libc.call("unlockpt", master)).isZero();
            assertThat((int) Libc.call("ptsname_r", master, name.address(), name.byteSize()))
                    .isZero();
            assertThat((int) Libc.call("tcgetattr", master, settings)).isZero();
            Libc.call("cfmakeraw", settings);
            assertThat((int) Libc.call("tcsetattr", master, 0, settings)).isZero();
            return Path.of(name.getString(0));
        }
    }

    @Override
    public int read(ByteBuffer into) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment bytes = arena.allocate(into.remaining());
            int count = (int) Libc.call("read", master, bytes.address(), bytes.byteSize());
            into.put(bytes.asSlice(0, Math.max(count, 0)).toArray(JAVA_BYTE));
            return count;
        }
    }

    @Override
    public int write(ByteBuffer from) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment bytes = arena.allocate(from.remaining()).copyFrom(MemorySegment.ofBuffer(from));
            int count = (int) Libc.call("write", master, bytes.address(), bytes.byteSize());
            from.position(from.position() + count);
            return count;
        }
    }

    @Override
    public boolean isOpen() {
        return master >= 0;
    }

    @Override
    public void close() {
        if (isOpen()) {
            Libc.call("close", master);
            master = -1;
        }
    }
}
