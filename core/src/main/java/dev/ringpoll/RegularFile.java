package dev.ringpoll;

import dev.ringpoll.linux.Syscalls;
import dev.ringpoll.pool.Buffer;
import dev.ringpoll.pool.SlabAllocator;
import dev.ringpoll.spi.Descriptor;
import dev.ringpoll.spi.Failures;
import dev.ringpoll.spi.FileCall;
import dev.ringpoll.spi.Side;
import dev.ringpoll.spi.Span;
import java.io.IOException;
import java.util.concurrent.locks.ReentrantLock;

/** A file that cannot be polled. The backend makes each call; this class stages memory that the kernel may not hold. */
final class RegularFile extends Handle {
    private static final int STAGING_BYTES = 64 << 10;
    /** Linux moves a little under 2 GiB a call, and a short count must mean the end of the file. */
    private static final int MAX_CALL_BYTES = 1 << 30;

    private static final int ALIGNMENT = SlabAllocator.ALIGNMENT_BYTES;
    private static final long OWN_POSITION = -1;

    private final OpenFlags flags;
    /** A ring does not lock a file's own position, which a reader and a writer share. */
    private final ReentrantLock positionLock = new ReentrantLock();

    RegularFile(Handles handles, Descriptor descriptor, OpenFlags flags) {
        super(handles, descriptor);
        this.flags = flags;
    }

    @Override
    int read(Span into) throws IOException {
        flags.requireReadable();
        positionLock.lock();
        try {
            return into.wantsLease() ? readLease(into) : fill(into, OWN_POSITION);
        } finally {
            positionLock.unlock();
        }
    }

    @Override
    void write(Span from) throws IOException {
        flags.requireWritable();
        positionLock.lock();
        try {
            drain(from, OWN_POSITION);
        } finally {
            positionLock.unlock();
        }
    }

    int readAt(Span into, long position) throws IOException {
        begin(in, "read", position);
        try {
            flags.requireReadable();
            return fill(into, position);
        } finally {
            unpin();
        }
    }

    int writeAt(Span from, long position) throws IOException {
        begin(out, "write", position);
        try {
            flags.requireWritable();
            if (flags.appends()) {
                throw new UnsupportedOperationException(
                        descriptor + " was opened to append, so Linux would ignore the position");
            }
            return drain(from, position);
        } finally {
            unpin();
        }
    }

    void sync() throws IOException {
        begin(out, "sync", 0);
        try {
            check("sync", handles.driver.transfer(descriptor, FileCall.SYNC, 0, 0, 0));
        } finally {
            unpin();
        }
    }

    @Override
    long release() {
        return Syscalls.close(descriptor.fd());
    }

    private void begin(Side side, String operation, long position) throws IOException {
        if (position < 0) {
            throw new IllegalArgumentException("a position cannot be negative: " + position);
        }
        scheduler.checkpoint();
        side.checkMayBegin(operation);
        pin(operation);
    }

    private int fill(Span into, long position) throws IOException {
        int total = 0;
        while (into.remaining() > 0) {
            int wanted = callBytes(into);
            long count = transfer(FileCall.READ, into, wanted, position < 0 ? position : position + total);
            if (count < 0 && total == 0) {
                throw Failures.ofErrno("read", descriptor, 0, count);
            }
            // After some bytes, an error is left for the next read to meet.
            if (count <= 0) {
                return total == 0 ? -1 : total;
            }
            total += (int) count;
            into.advance((int) count);
            if (count < wanted) {
                break;
            }
        }
        return total;
    }

    private int drain(Span from, long position) throws IOException {
        int total = 0;
        while (from.remaining() > 0) {
            long count = transfer(FileCall.WRITE, from, callBytes(from), position < 0 ? position : position + total);
            if (count < 0) {
                throw position < 0 ? out.failure(count) : Failures.ofErrno("write", descriptor, total, count);
            }
            if (position < 0) {
                out.wrote((int) count);
            }
            total += (int) count;
            from.advance((int) count);
        }
        return total;
    }

    private int readLease(Span into) throws IOException {
        Buffer buffer = scheduler.borrow(into.remaining());
        long count =
                handles.driver.transfer(descriptor, FileCall.READ, buffer.address(), into.remaining(), OWN_POSITION);
        if (count > 0) {
            into.lend(buffer, 0, (int) count);
            return (int) count;
        }
        buffer.release();
        check("read", count);
        return -1;
    }

    private long transfer(FileCall call, Span span, int length, long position) {
        if (!needsStaging(span)) {
            return handles.driver.transfer(descriptor, call, span.address(), length, position);
        }
        Buffer staging = scheduler.borrow(Math.max(length, ALIGNMENT));
        try {
            if (call == FileCall.WRITE) {
                span.copyTo(staging.address(), length, scheduler);
            }
            long count = handles.driver.transfer(descriptor, call, staging.address(), length, position);
            if (call == FileCall.READ && count > 0) {
                span.copyFrom(staging.address(), (int) count, scheduler);
            }
            return count;
        } finally {
            staging.release();
        }
    }

    private int callBytes(Span span) {
        return Math.min(span.remaining(), needsStaging(span) ? STAGING_BYTES : MAX_CALL_BYTES);
    }

    private boolean needsStaging(Span span) {
        return !span.isStable() || (flags.isDirect() && span.address() % ALIGNMENT != 0);
    }
}
