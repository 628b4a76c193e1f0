package dev.ringpoll.descriptor;

import static dev.ringpoll.linux.Abi.IOVEC;
import static dev.ringpoll.linux.Abi.UIO_MAXIOV;
import static dev.ringpoll.pool.SlabAllocator.ALIGNMENT_BYTES;

import dev.ringpoll.linux.Abi;
import dev.ringpoll.linux.Memory;
import dev.ringpoll.spi.Descriptor;
import dev.ringpoll.spi.FileCall;
import dev.ringpoll.spi.Span;

/**
 * The next bytes of a write from several buffers, laid out so that one system call can take them all. Memory
 * that the kernel may hold stays where it is, and the rest is copied to one staging buffer.
 */
final class IoVector implements AutoCloseable {
    private static final long BASE = Abi.offset(IOVEC, "iov_base");
    private static final long LENGTH = Abi.offset(IOVEC, "iov_len");

    private final int bytes;
    /** The staged bytes, and after them the entries. */
    private final Staging staging;

    private final long address;
    /** The number of {@code iovec} entries at {@code address}, or 0 if the bytes themselves are there. */
    private final int entries;

    /** With {@code direct}, every piece is aligned for {@code O_DIRECT}. */
    IoVector(Gather from, int maxBytes, boolean direct, Handle target) {
        bytes = (int) Math.min(from.remaining(), maxBytes);
        int parts = from.partsCovering(bytes);
        int unstableBytes = 0;
        boolean aligned = true;
        for (int i = 0, left = bytes; i < parts; i++) {
            Span part = from.part(i);
            int length = Math.min(part.remaining(), left);
            unstableBytes += part.isStable() ? 0 : length;
            aligned &= part.isAligned() && part.remaining() % ALIGNMENT_BYTES == 0;
            left -= length;
        }
        boolean joined = parts > UIO_MAXIOV || (direct && !aligned) || unstableBytes == bytes;
        entries = joined ? 0 : parts;
        int stagedBytes = joined ? bytes : unstableBytes;
        long tableOffset = Math.ceilDiv(stagedBytes, IOVEC.byteSize()) * IOVEC.byteSize();
        staging = target.stage((int) (tableOffset + entries * IOVEC.byteSize()), direct);
        address = staging.address() + (joined ? 0 : tableOffset);
        try {
            layOut(from, joined, target);
        } catch (RuntimeException | Error e) {
            staging.close();
            throw e;
        }
    }

    /** {@code WRITE} or {@code WRITEV}, to be made with {@link #address} and {@link #length}. */
    FileCall call() {
        return entries == 0 ? FileCall.WRITE : FileCall.WRITEV;
    }

    long address() {
        return address;
    }

    int length() {
        return entries == 0 ? bytes : entries;
    }

    @Override
    public void close() {
        staging.close();
    }

    private void layOut(Gather from, boolean joined, Descriptor target) {
        long free = staging.address();
        long entry = address;
        for (int i = 0, left = bytes; left > 0; i++) {
            Span part = from.part(i);
            int length = Math.min(part.remaining(), left);
            left -= length;
            long piece;
            if (joined || !part.isStable()) {
                part.copyTo(free, length, target.processors());
                piece = free;
                free += length;
            } else {
                piece = part.address();
            }
            if (!joined) {
                Memory.putLong(entry + BASE, piece);
                Memory.putLong(entry + LENGTH, length);
                entry += IOVEC.byteSize();
            }
        }
    }
}
