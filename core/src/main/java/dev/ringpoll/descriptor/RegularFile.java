package dev.ringpoll.descriptor;

import static dev.ringpoll.linux.Abi.EOPNOTSUPP;
import static dev.ringpoll.linux.Abi.SEEK_END;
import static dev.ringpoll.linux.Abi.SYS_lseek;

import dev.ringpoll.linux.Syscalls;
import dev.ringpoll.spi.FileCall;
import dev.ringpoll.spi.Span;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.locks.ReentrantLock;

/** A file that stores bytes, or a block device. The backend makes each call. */
final class RegularFile extends FileHandle {
    /** A longer read into the heap is made in pieces, so that a large buffer does not need a second one as large. */
    private static final int MAX_STAGED_READ_BYTES = 1 << 20;

    /** Held for a whole {@code read} or {@code write}, since a reader and a writer share the position. */
    private final ReentrantLock positionLock = new ReentrantLock();

    /**
     * Kept here, because a ring does not move the kernel's position for an operation that completes later, as direct
     * I/O does (axboe/liburing#1115). Guarded by {@code positionLock}.
     */
    private long ownPosition;

    /** A block device ignores O_APPEND, and is written at its position like any other file. */
    private final boolean writesAtEnd;

    /** Cleared if the file system cannot read without waiting. Only a hint, so callers may race. */
    private boolean triesCache;

    RegularFile(Handles handles, int fd, Path path, OpenFlags flags, boolean blockDevice) {
        super(handles, fd, Kind.FILE, path, flags);
        this.triesCache = handles.driver.parksForFiles() && !flags.isDirect();
        this.writesAtEnd = flags.appends() && !blockDevice;
    }

    @Override
    public int read(Span into) throws IOException {
        flags.requireReadable();
        positionLock.lock();
        try {
            return into.remaining() == 0 ? 0 : fill(into, OWN_POSITION);
        } finally {
            positionLock.unlock();
        }
    }

    @Override
    public void write(Gather from) throws IOException {
        flags.requireWritable();
        positionLock.lock();
        try {
            while (from.remaining() > 0) {
                long count = writeOnce(from, MAX_CALL_BYTES, OWN_POSITION);
                if (count < 0) {
                    throw out().failure(count);
                }
                out().wrote((int) count);
            }
        } finally {
            positionLock.unlock();
        }
    }

    @Override
    long call(FileCall call, long address, int length, long position) {
        if (position != OWN_POSITION || writesAtEnd) {
            return transfer(call, address, length, position);
        }
        long count = transfer(call, address, length, ownPosition);
        ownPosition += Math.max(count, 0);
        return count;
    }

    @Override
    public boolean isAsynchronous(FileCall call) {
        return call == FileCall.READ ? flags.isDirect() || triesCache : call == FileCall.WRITE && flags.isDirect();
    }

    @Override
    public boolean writesToPageCache() {
        return !flags.isDirect() && !flags.isSynchronous();
    }

    @Override
    boolean shortReadMeansEnd() {
        return true;
    }

    @Override
    int maxStagedBytes() {
        return MAX_STAGED_READ_BYTES;
    }

    /** Unlike {@code statx}, this also knows the size of a block device. Nothing uses the position that it moves. */
    @Override
    long querySize() {
        return Syscalls.call(SYS_lseek, fd(), 0, SEEK_END);
    }

    private long transfer(FileCall call, long address, int length, long position) {
        int cached = 0;
        // An RWF_NOWAIT read is also short where the cache ends, so only a count of 0 shows the end of the file.
        while (call == FileCall.READ && triesCache && position >= 0) {
            long count = counted(Syscalls.readCached(fd(), address + cached, length - cached, position + cached));
            if (count < 0) {
                triesCache = count != -EOPNOTSUPP;
                break;
            }
            cached += (int) count;
            if (count == 0 || cached == length) {
                return cached;
            }
        }
        long rest = handles.driver.transfer(this, call, address + cached, length - cached, position + cached);
        return rest < 0 ? rest : cached + rest;
    }
}
