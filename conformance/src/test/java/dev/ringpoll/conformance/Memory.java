package dev.ringpoll.conformance;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ringpoll.FD;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/** The kinds of buffer that read and write take. Each is used at an offset, between guard bytes. */
enum Memory {
    ARRAY,
    HEAP_BUFFER,
    DIRECT_BUFFER,
    HEAP_SEGMENT,
    CONFINED_SEGMENT,
    SHARED_SEGMENT,
    GLOBAL_SEGMENT;

    private static final int MARGIN = 5;
    private static final byte GUARD = 0x5a;

    private static final long OWN_POSITION = -1;

    /** One read of at most {@code length} bytes; null at the end of the stream. */
    byte[] read(FD fd, int length) throws IOException {
        return readAt(fd, length, OWN_POSITION);
    }

    byte[] readAt(FD fd, int length, long at) throws IOException {
        try (Arena arena = arena()) {
            MemorySegment whole = allocate(arena, length);
            int count;
            try {
                count = switch (this) {
                    case ARRAY ->
                        at == OWN_POSITION
                                ? fd.read(array(whole), MARGIN, length)
                                : fd.readAt(array(whole), MARGIN, length, at);
                    case HEAP_BUFFER, DIRECT_BUFFER -> {
                        ByteBuffer buffer = window(whole, length);
                        int start = buffer.position();
                        int read = at == OWN_POSITION ? fd.read(buffer) : fd.readAt(buffer, at);
                        assertThat(buffer.position()).as("position").isEqualTo(start + Math.max(read, 0));
                        yield read;
                    }
                    default -> at == OWN_POSITION ? fd.read(view(whole, length)) : fd.readAt(view(whole, length), at);
                };
            } finally {
                assertThat(whole.asSlice(0, MARGIN).toArray(JAVA_BYTE)).containsOnly(GUARD);
                assertThat(whole.asSlice(MARGIN + (long) length).toArray(JAVA_BYTE))
                        .containsOnly(GUARD);
            }
            assertThat(count).isLessThanOrEqualTo(length);
            return count < 0 ? null : whole.asSlice(MARGIN, count).toArray(JAVA_BYTE);
        }
    }

    int write(FD fd, byte[] bytes) throws IOException {
        return writeAt(fd, bytes, OWN_POSITION);
    }

    int writeAt(FD fd, byte[] bytes, long at) throws IOException {
        try (Arena arena = arena()) {
            MemorySegment whole = allocate(arena, bytes.length);
            MemorySegment.copy(bytes, 0, whole, JAVA_BYTE, MARGIN, bytes.length);
            try {
                return switch (this) {
                    case ARRAY ->
                        at == OWN_POSITION
                                ? fd.write(array(whole), MARGIN, bytes.length)
                                : fd.writeAt(array(whole), MARGIN, bytes.length, at);
                    case HEAP_BUFFER, DIRECT_BUFFER -> {
                        ByteBuffer buffer = window(whole, bytes.length);
                        int written = at == OWN_POSITION ? fd.write(buffer) : fd.writeAt(buffer, at);
                        assertThat(buffer.remaining()).as("remaining").isZero();
                        yield written;
                    }
                    default ->
                        at == OWN_POSITION
                                ? fd.write(view(whole, bytes.length))
                                : fd.writeAt(view(whole, bytes.length), at);
                };
            } finally {
                // The buffer is the caller's again: a kernel that still reads it sends these bytes instead.
                whole.fill(GUARD);
            }
        }
    }

    @SuppressWarnings("MustBeClosedChecker") // Both callers close it.
    private Arena arena() {
        return this == SHARED_SEGMENT ? Arena.ofShared() : Arena.ofConfined();
    }

    private MemorySegment allocate(Arena arena, int length) {
        int size = length + 2 * MARGIN;
        MemorySegment whole = switch (this) {
            case ARRAY, HEAP_BUFFER, HEAP_SEGMENT -> MemorySegment.ofArray(new byte[size]);
            case DIRECT_BUFFER -> MemorySegment.ofBuffer(ByteBuffer.allocateDirect(size));
            case CONFINED_SEGMENT, SHARED_SEGMENT, GLOBAL_SEGMENT -> arena.allocate(size);
        };
        return whole.fill(GUARD);
    }

    private MemorySegment view(MemorySegment whole, int length) {
        MemorySegment slice = whole.asSlice(MARGIN, length);
        return this == GLOBAL_SEGMENT ? MemorySegment.ofAddress(slice.address()).reinterpret(length) : slice;
    }

    private static byte[] array(MemorySegment whole) {
        return (byte[]) whole.heapBase().orElseThrow();
    }

    /** Has both an array offset and a position. */
    private static ByteBuffer window(MemorySegment whole, int length) {
        return whole.asByteBuffer().position(2).slice().position(MARGIN - 2).limit(MARGIN - 2 + length);
    }
}
