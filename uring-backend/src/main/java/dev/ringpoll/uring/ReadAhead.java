package dev.ringpoll.uring;

import dev.ringpoll.pool.Buffer;
import dev.ringpoll.spi.Processors;
import dev.ringpoll.spi.Span;

/**
 * The buffers that a multishot receive has filled and the reader has yet to take. The ring's holder adds and the reader
 * takes, each moving only its own total, so neither needs an atomic instruction.
 */
final class ReadAhead {
    private static final long ONE_BUFFER = 1L << Integer.SIZE;

    /**
     * How far the kernel may run ahead of a reader.
     *
     * @param buffers the most pool buffers that one socket holds
     * @param bytes the kernel's own limit on one request, or 0 where a multishot request is not safe
     */
    record Bound(int buffers, int bytes) {
        boolean allowsMultishot() {
            return bytes > 0;
        }
    }

    /** Buffers times 2^32 plus bytes, ever added and taken. Only their difference has meaning. */
    private volatile long added;

    private volatile long taken;

    /** Grown by the adder, which leaves the old arrays intact for a reader that is still looking at them. */
    private volatile Buffer[] buffers = new Buffer[2];

    private volatile int[] lengths = new int[2];

    /** The adder's. */
    private int tail;

    /** The reader's, like the next field. */
    private int head;

    private int headOffset;

    int buffers() {
        return (int) (held() >>> Integer.SIZE);
    }

    int bytes() {
        return (int) held();
    }

    boolean isEmpty() {
        return added == taken;
    }

    void add(Buffer buffer, int length) {
        int held = buffers();
        if (held == buffers.length) {
            grow(held);
        }
        int slot = tail++ & (buffers.length - 1);
        buffers[slot] = buffer;
        lengths[slot] = length;
        long total = added;
        added = total + ONE_BUFFER + length;
    }

    /** Fills the span from as many buffers as it takes, or lends it the first. The read-ahead is not empty. */
    int take(Span into, Processors counts) {
        if (into.wantsLease()) {
            int length = headLength() - headOffset;
            into.lend(headBuffer(), headOffset, length);
            dropHead(length);
            return length;
        }
        int total = 0;
        do {
            Buffer buffer = headBuffer();
            int left = headLength() - headOffset;
            int count = Math.min(left, into.remaining());
            into.copyFrom(buffer.address() + headOffset, count, counts);
            into.advance(count);
            total += count;
            if (count == left) {
                dropHead(count);
                buffer.release();
            } else {
                headOffset += count;
                advanceTaken(count);
            }
            // A second copy that failed would lose the count of the first.
        } while (into.remaining() > 0 && !isEmpty() && !into.isRevocable());
        return total;
    }

    void discard() {
        while (!isEmpty()) {
            headBuffer().release();
            dropHead(headLength() - headOffset);
        }
    }

    private long held() {
        long before = taken;
        return added - before;
    }

    private Buffer headBuffer() {
        Buffer[] array = buffers;
        return array[head & (array.length - 1)];
    }

    private int headLength() {
        int[] array = lengths;
        return array[head & (array.length - 1)];
    }

    private void dropHead(int bytes) {
        head++;
        headOffset = 0;
        advanceTaken(ONE_BUFFER + bytes);
    }

    private void advanceTaken(long amount) {
        long total = taken;
        taken = total + amount;
    }

    private void grow(int capacity) {
        Buffer[] moreBuffers = new Buffer[2 * capacity];
        int[] moreLengths = new int[2 * capacity];
        for (int i = tail - capacity; i != tail; i++) {
            moreBuffers[i & (2 * capacity - 1)] = buffers[i & (capacity - 1)];
            moreLengths[i & (2 * capacity - 1)] = lengths[i & (capacity - 1)];
        }
        buffers = moreBuffers;
        lengths = moreLengths;
    }
}
