package dev.ringpoll.uring.policy;

import dev.ringpoll.linux.Memory;
import dev.ringpoll.pool.Buffer;
import dev.ringpoll.spi.Descriptor;
import dev.ringpoll.spi.Span;
import dev.ringpoll.uring.RingSizes;
import dev.ringpoll.uring.ring.Operation;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * A receive operation that outlives reads, with the pieces of the stream that it has received and the reader has yet to
 * take. The ring's holder adds and the reader takes, each moving only its own total, so that neither needs an atomic
 * instruction. While the reader keeps up there is one piece, which needs no object of its own.
 */
public abstract class ReadAhead extends Operation {
    private static final long ONE_PIECE = 1L << Integer.SIZE;

    /**
     * How far the kernel may run ahead of a reader.
     *
     * @param pieces the most pool buffers that one socket holds
     * @param smallPieces the most small buffers that one operation fills
     */
    public record Bound(int pieces, int smallPieces) {
        /** No socket gets more than a quarter of a pool. */
        public static Bound of(RingSizes sizes) {
            int quarter = sizes.poolBuffers() / 4;
            return new Bound(Math.clamp(quarter, 1, 16), Math.clamp(quarter, 1, 128));
        }
    }

    /** Bytes in a pool buffer, or else in an array of their own. */
    @SuppressWarnings("ArrayRecordComponent") // Pieces are never compared.
    private record Piece(@Nullable Buffer buffer, byte[] copy, int length) {}

    private static final byte[] NO_COPY = {};

    /**
     * Running totals of what was added and taken, with pieces in the high 32 bits and bytes in the low. Only their
     * difference has meaning.
     */
    private volatile long added;

    private volatile long taken;

    /** The oldest piece, if it came when there was no other. The adder sets it and the reader clears it. */
    private @Nullable Buffer firstBuffer;

    private int firstLength;

    /** The other pieces. Made by the adder. */
    private @Nullable Queue<Piece> later;

    /** How much of the oldest piece has been read. Accessed only by the reader. */
    private int offset;

    final UringEndpoint endpoint;

    ReadAhead(UringEndpoint endpoint) {
        this.endpoint = endpoint;
    }

    final int heldPieces() {
        return (int) (held() >>> Integer.SIZE);
    }

    final int heldBytes() {
        return (int) held();
    }

    final boolean isEmpty() {
        return held() == 0;
    }

    /** Adds a piece, and takes ownership of its buffer. */
    final void add(Buffer buffer, int length) {
        if (isEmpty()) {
            firstBuffer = buffer;
            firstLength = length;
        } else {
            later().add(new Piece(buffer, NO_COPY, length));
        }
        advanceAdded(length);
    }

    /** Adds a heap copy of the bytes. The caller keeps the buffer. */
    final void addCopy(Buffer buffer, int length) {
        byte[] copy = new byte[length];
        Memory.copy(buffer.address(), copy, 0, length);
        later().add(new Piece(null, copy, length));
        advanceAdded(length);
    }

    /** Fills the span from as many pieces as it takes, or lends it the first. The read-ahead is not empty. */
    final int take(Span into, Descriptor socket) {
        int total = 0;
        do {
            Buffer buffer = firstBuffer;
            total += buffer != null ? take(buffer, NO_COPY, firstLength, into, socket) : takeLater(into, socket);
            // A second copy that failed would lose the count of the first.
        } while (!isEmpty() && !into.wantsLease() && into.remaining() > 0 && !into.isRevocable());
        return total;
    }

    final void discard() {
        while (!isEmpty()) {
            Piece oldest = firstBuffer != null ? new Piece(firstBuffer, NO_COPY, firstLength) : later().element();
            dropOldest(oldest.length - offset);
            if (oldest.buffer != null) {
                oldest.buffer.release();
            }
        }
    }

    private int takeLater(Span into, Descriptor socket) {
        Piece oldest = Objects.requireNonNull(later).element();
        return take(oldest.buffer, oldest.copy, oldest.length, into, socket);
    }

    private int take(@Nullable Buffer buffer, byte[] copy, int length, Span into, Descriptor socket) {
        int left = length - offset;
        if (into.wantsLease()) {
            if (buffer != null) {
                into.lend(buffer, offset, left);
            } else {
                Buffer lent = socket.buffers().borrow(left);
                Memory.copy(copy, offset, lent.address(), left);
                into.lend(lent, 0, left);
            }
            dropOldest(left);
            return left;
        }
        int count = Math.min(left, into.remaining());
        if (buffer != null) {
            into.copyFrom(buffer.address() + offset, count, socket.processors());
        } else {
            into.copyFrom(copy, offset, count, socket.processors());
        }
        into.advance(count);
        if (count < left) {
            offset += count;
            advanceTaken(count);
            return count;
        }
        dropOldest(count);
        if (buffer != null) {
            buffer.release();
        }
        return count;
    }

    private void dropOldest(int bytes) {
        if (firstBuffer != null) {
            firstBuffer = null;
        } else {
            later().remove();
        }
        offset = 0;
        advanceTaken(ONE_PIECE + bytes);
    }

    private void advanceAdded(int bytes) {
        long total = added;
        added = total + ONE_PIECE + bytes;
    }

    private void advanceTaken(long amount) {
        long total = taken;
        taken = total + amount;
    }

    private Queue<Piece> later() {
        if (later == null) {
            later = new ConcurrentLinkedQueue<>();
        }
        return later;
    }

    private long held() {
        long before = taken;
        return added - before;
    }
}
