package dev.ringpoll.experiments.load;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.SplittableRandom;

/**
 * An endless stream of seeded bytes in native memory, to send from and to compare with. Its period is a prime, so data
 * that is off by any whole number of buffers or blocks does not match, and it is small enough to stay in the cache.
 */
public final class BytePattern {
    /** The most that one send or one comparison may cover. */
    public static final int MAX_SPAN_BYTES = 256 << 10;

    public static final int PERIOD = 65_521;

    private final MemorySegment bytes;

    public BytePattern(long seed, Arena arena) {
        byte[] period = new byte[PERIOD];
        new SplittableRandom(seed).nextBytes(period);
        bytes = arena.allocate(PERIOD + MAX_SPAN_BYTES);
        for (long at = 0; at < bytes.byteSize(); at += PERIOD) {
            MemorySegment.copy(period, 0, bytes, JAVA_BYTE, at, (int) Math.min(PERIOD, bytes.byteSize() - at));
        }
    }

    public MemorySegment span(long position, int length) {
        return bytes.asSlice(position % PERIOD, length);
    }

    long address(long position) {
        return bytes.address() + position % PERIOD;
    }

    /** The index of the first of {@code length} bytes that differs from the stream at {@code position}, or -1. */
    public long mismatch(long position, MemorySegment actual, int offset, int length) {
        long from = position % PERIOD;
        return MemorySegment.mismatch(bytes, from, from + length, actual, offset, (long) offset + length);
    }
}
