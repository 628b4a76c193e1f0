package dev.ringpoll.descriptor;

import static dev.ringpoll.linux.Abi.EAGAIN;
import static dev.ringpoll.linux.Abi.EFAULT;
import static dev.ringpoll.linux.Abi.EIO;
import static dev.ringpoll.linux.Abi.ESPIPE;
import static dev.ringpoll.pool.SlabAllocator.ALIGNMENT_BYTES;

import dev.ringpoll.linux.Syscalls;
import dev.ringpoll.pool.Buffer;
import dev.ringpoll.spi.Failures;
import dev.ringpoll.spi.FileCall;
import dev.ringpoll.spi.Side;
import dev.ringpoll.spi.Span;
import java.io.IOException;
import java.nio.file.Path;

/**
 * Anything opened by its path. Any call on it may wait for a disk, so none is a critical downcall, and memory that the
 * kernel may not hold is staged. Subclasses say how a call reaches the kernel.
 */
public abstract class FileHandle extends Handle {
    /** The position of {@code read} and {@code write}, as opposed to {@code readAt} and {@code writeAt}. */
    static final long OWN_POSITION = -1;

    /** Linux moves a little under 2 GiB a call. What is left of an {@code int} has room for an I/O vector. */
    static final int MAX_CALL_BYTES = Integer.MAX_VALUE - 0xFFFF;

    final OpenFlags flags;

    FileHandle(Handles handles, int fd, Kind kind, Path path, OpenFlags flags) {
        super(handles, fd, kind, path);
        this.flags = flags;
    }

    /** Makes one system call or ring operation. Returns the count or a negated errno. */
    abstract long call(FileCall call, long address, int length, long position);

    /** Whether a read that fills less than it was offered has reached the end. */
    abstract boolean shortReadMeansEnd();

    /** The most that one read brings if it needs staging memory, or pages of a mapped file. */
    abstract int maxStagedBytes();

    /** Returns the size or a negated errno. */
    abstract long querySize();

    public final long size() throws IOException {
        pin("size");
        try {
            return check("size", querySize());
        } finally {
            unpin();
        }
    }

    public final int readAt(Span into, long position) throws IOException {
        begin(in(), "read", position);
        try {
            flags.requireReadable();
            return into.remaining() == 0 ? 0 : fill(into, position);
        } finally {
            unpin();
        }
    }

    public final int writeAt(Span from, long position) throws IOException {
        begin(out(), "write", position);
        try {
            flags.requireWritable();
            if (flags.appends()) {
                throw new UnsupportedOperationException(
                        this + " was opened to append, so Linux would ignore the position");
            }
            int total = 0;
            while (from.remaining() > 0) {
                int length = Math.min(from.remaining(), MAX_CALL_BYTES);
                long count = requirePositions("writeAt", writeSpan(from, length, position + total));
                if (count < 0) {
                    throw Failures.ofErrno("write", this, total, count);
                }
                from.advance((int) count);
                total += (int) count;
            }
            return total;
        } finally {
            unpin();
        }
    }

    @Override
    public final void write(Span from) throws IOException {
        write(new Gather(from));
    }

    public void sync() throws IOException {
        begin(out(), "sync", 0);
        try {
            check("sync", call(FileCall.SYNC, 0, 0, 0));
        } finally {
            unpin();
        }
    }

    @Override
    long release() {
        return Syscalls.close(fd());
    }

    /** Reads until the span, which is not empty, is full or the file ends. Returns as {@code FD.read} does. */
    final int fill(Span into, long position) throws IOException {
        int total = 0;
        while (into.remaining() > 0) {
            int wanted = readBytes(into);
            long count = position == OWN_POSITION
                    ? readOnce(into, OWN_POSITION)
                    : requirePositions("readAt", readOnce(into, position + total));
            // The file position has already moved past the bytes read so far, so return them and let the next read
            // report the error.
            if (count < 0 && (total == 0 || (position != OWN_POSITION && count != -EAGAIN))) {
                throw Failures.ofErrno("read", this, 0, count);
            }
            if (count <= 0) {
                break;
            }
            total += (int) count;
            if (into.wantsLease() || (count < wanted && shortReadMeansEnd())) {
                break;
            }
        }
        return total == 0 ? -1 : total;
    }

    /** Makes one read and advances the span. Returns the count, 0 at the end, or a negated errno. */
    final long readOnce(Span into, long position) {
        int length = readBytes(into);
        if (into.faultIn(length, this) < 0) {
            return -EFAULT;
        }
        long count = isUsedInPlace(into)
                ? call(FileCall.READ, into.address(), length, position)
                : into.wantsLease() ? readLease(into, length, position) : readStaged(into, length, position);
        into.advance((int) Math.max(count, 0));
        return count;
    }

    /**
     * Makes one write and advances past what it took. Returns that count, which is not 0, or a negated errno. Other
     * writers can come between two system calls, so a write is never cut up to save staging memory.
     */
    final long writeOnce(Gather from, int maxBytes, long position) {
        int length = (int) Math.min(from.remaining(), maxBytes);
        long count = from.first().remaining() >= length
                ? writeSpan(from.first(), length, position)
                : writeVector(from, length, position);
        from.advance((int) Math.max(count, 0));
        return count;
    }

    private long writeSpan(Span from, int length, long position) {
        if (from.faultIn(length, this) < 0) {
            return -EFAULT;
        }
        if (isUsedInPlace(from)) {
            return callToWrite(FileCall.WRITE, from.address(), length, position);
        }
        try (Staging staging = stage(length, flags.isDirect())) {
            from.copyTo(staging.address(), length, scheduler);
            return callToWrite(FileCall.WRITE, staging.address(), length, position);
        }
    }

    private long writeVector(Gather from, int length, long position) {
        if (from.faultIn(length, this) < 0) {
            return -EFAULT;
        }
        try (IoVector vector = new IoVector(from, length, flags.isDirect(), this)) {
            return callToWrite(vector.call(), vector.address(), vector.length(), position);
        }
    }

    private long callToWrite(FileCall call, long address, int length, long position) {
        long count = call(call, address, length, position);
        // Report a write of 0 bytes as EIO, or the caller would retry for ever.
        return count == 0 ? -EIO : count;
    }

    private long readStaged(Span into, int length, long position) {
        into.requireAlive();
        try (Staging staging = stage(length, flags.isDirect())) {
            long count = call(FileCall.READ, staging.address(), length, position);
            if (count > 0) {
                into.copyFrom(staging.address(), (int) count, scheduler);
            }
            return count;
        }
    }

    private long readLease(Span into, int length, long position) {
        Buffer buffer = borrow(length, flags.isDirect());
        long count = 0;
        try {
            count = call(FileCall.READ, buffer.address(), length, position);
        } finally {
            into.lendOrRelease(buffer, (int) count);
        }
        return count;
    }

    private int readBytes(Span into) {
        // The kernel must see the whole length of a direct read, to refuse one that is not a multiple of the block.
        boolean whole = (isUsedInPlace(into) && !into.isMapped())
                || (flags.isDirect() && into.remaining() % ALIGNMENT_BYTES != 0);
        return Math.min(into.remaining(), whole ? MAX_CALL_BYTES : maxStagedBytes());
    }

    private boolean isUsedInPlace(Span span) {
        return flags.isDirect() ? span.isAligned() : span.isStable();
    }

    private long requirePositions(String operation, long result) {
        if (result == -ESPIPE) {
            throw unsupported(operation);
        }
        return result;
    }

    private void begin(Side side, String operation, long position) throws IOException {
        if (position < 0) {
            throw new IllegalArgumentException("a position cannot be negative: " + position);
        }
        checkpoint();
        side.checkMayBegin(operation);
        pinAfterCheckpoint(operation);
    }
}
