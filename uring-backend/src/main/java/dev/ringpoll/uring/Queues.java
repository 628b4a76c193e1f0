package dev.ringpoll.uring;

import static dev.ringpoll.linux.Abi.MAP_POPULATE;
import static dev.ringpoll.linux.Abi.MAP_SHARED;
import static dev.ringpoll.linux.Abi.PROT_READ;
import static dev.ringpoll.linux.Abi.PROT_WRITE;
import static dev.ringpoll.linux.Abi.SYS_mmap;
import static dev.ringpoll.linux.Abi.TIMESPEC;
import static dev.ringpoll.uring.UringAbi.IORING_ENTER_EXT_ARG;
import static dev.ringpoll.uring.UringAbi.IORING_ENTER_GETEVENTS;
import static dev.ringpoll.uring.UringAbi.IORING_ENTER_NO_IOWAIT;
import static dev.ringpoll.uring.UringAbi.IORING_FEAT_NO_IOWAIT;
import static dev.ringpoll.uring.UringAbi.IORING_OFF_SQES;
import static dev.ringpoll.uring.UringAbi.IORING_OFF_SQ_RING;
import static dev.ringpoll.uring.UringAbi.IORING_SETUP_CQSIZE;
import static dev.ringpoll.uring.UringAbi.IORING_SETUP_SUBMIT_ALL;
import static dev.ringpoll.uring.UringAbi.IO_CQRING_OFFSETS;
import static dev.ringpoll.uring.UringAbi.IO_SQRING_OFFSETS;
import static dev.ringpoll.uring.UringAbi.IO_URING_CQE;
import static dev.ringpoll.uring.UringAbi.IO_URING_GETEVENTS_ARG;
import static dev.ringpoll.uring.UringAbi.IO_URING_PARAMS;
import static dev.ringpoll.uring.UringAbi.SYS_io_uring_enter;
import static dev.ringpoll.uring.UringAbi.SYS_io_uring_register;
import static dev.ringpoll.uring.UringAbi.SYS_io_uring_setup;

import dev.ringpoll.BackendUnavailableException;
import dev.ringpoll.linux.Abi;
import dev.ringpoll.linux.Memory;
import dev.ringpoll.linux.Syscalls;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** An io_uring instance as the kernel sees it: a descriptor and two shared queues. One thread at a time uses it. */
final class Queues implements AutoCloseable {
    private static final long CQE_BYTES = IO_URING_CQE.byteSize();
    private static final long CQE_USER_DATA = Abi.offset(IO_URING_CQE, "user_data");
    private static final long CQE_RESULT = Abi.offset(IO_URING_CQE, "res");
    private static final long CQE_FLAGS = Abi.offset(IO_URING_CQE, "flags");
    private static final long WAIT_ARGUMENT_BYTES = IO_URING_GETEVENTS_ARG.byteSize();
    private static final long WAIT_TIMEOUT = Abi.offset(IO_URING_GETEVENTS_ARG, "ts");
    private static final int SQPOLL_IDLE_MILLIS = 2;

    /** Takes a completion. */
    @FunctionalInterface
    interface Completions {
        void accept(long userData, int result, int flags);
    }

    private final int fd;
    private final int features;
    private final int sqEntries;
    private final int cqMask;
    private final long rings;
    private final long ringsBytes;
    private final long sqes;
    private final long sqHeadAddress;
    private final long sqTailAddress;
    private final long sqFlagsAddress;
    private final long cqHeadAddress;
    private final long cqTailAddress;
    private final long cqes;
    /** An {@code io_uring_getevents_arg}, and after it the timeout that it points to. */
    private final MemorySegment waitArgument =
            Arena.ofAuto().allocate(WAIT_ARGUMENT_BYTES + TIMESPEC.byteSize(), Long.BYTES);

    /** As last read from the kernel. */
    private int sqHead;

    private int sqTail;
    private int publishedSqTail;
    private int cqHead;

    Queues(int sqEntries, int cqEntries, RingMode mode) throws BackendUnavailableException {
        this.sqEntries = sqEntries;
        this.cqMask = cqEntries - 1;
        try (Arena arena = Arena.ofConfined()) {
            long params = arena.allocate(IO_URING_PARAMS).address();
            Memory.putInt(params + Abi.offset(IO_URING_PARAMS, "cq_entries"), cqEntries);
            Memory.putInt(params + Abi.offset(IO_URING_PARAMS, "sq_thread_idle"), SQPOLL_IDLE_MILLIS);
            Memory.putInt(
                    params + Abi.offset(IO_URING_PARAMS, "flags"),
                    mode.setupFlags | IORING_SETUP_CQSIZE | IORING_SETUP_SUBMIT_ALL);
            fd = (int) Refusal.check("io_uring_setup", Syscalls.call(SYS_io_uring_setup, sqEntries, params, 0));
            features = Memory.getInt(params + Abi.offset(IO_URING_PARAMS, "features"));

            // One mapping holds both rings, with the submission ring's array of indexes last.
            ringsBytes = sqOffset(params, "array") + (long) sqEntries * Integer.BYTES;
            rings = map(ringsBytes, IORING_OFF_SQ_RING);
            sqes = rings < 0 ? rings : map(sqEntries * Sqe.BYTES, IORING_OFF_SQES);
            if (sqes < 0) {
                close();
                Refusal.check("mmap of a ring", sqes);
            }
            sqHeadAddress = rings + sqOffset(params, "head");
            sqTailAddress = rings + sqOffset(params, "tail");
            sqFlagsAddress = rings + sqOffset(params, "flags");
            cqHeadAddress = rings + cqOffset(params, "head");
            cqTailAddress = rings + cqOffset(params, "tail");
            cqes = rings + cqOffset(params, "cqes");
            long indexes = rings + sqOffset(params, "array");
            for (int i = 0; i < sqEntries; i++) {
                Memory.putInt(indexes + (long) i * Integer.BYTES, i);
            }
        }
    }

    boolean hasFeature(int feature) {
        return (features & feature) != 0;
    }

    long mappedBytes() {
        return ringsBytes + sqEntries * Sqe.BYTES;
    }

    /** Entries that the kernel has not taken. The acquire load keeps us from rewriting one that it still reads. */
    int unsubmitted() {
        sqHead = Memory.getIntAcquire(sqHeadAddress);
        return sqTail - sqHead;
    }

    int unpublished() {
        return sqTail - publishedSqTail;
    }

    boolean isFull() {
        return sqTail - sqHead == sqEntries && unsubmitted() == sqEntries;
    }

    /** The address of the next entry, which is queued by {@link #commit}. The queue must not be full. */
    long nextEntry() {
        return sqes + (sqTail & (sqEntries - 1)) * Sqe.BYTES;
    }

    void commit() {
        sqTail++;
    }

    /** Shows the committed entries to the kernel, whose acquire load pairs with this store. Returns how many are new. */
    int publish() {
        int added = sqTail - publishedSqTail;
        if (added > 0) {
            publishedSqTail = sqTail;
            Memory.putIntRelease(sqTailAddress, sqTail);
        }
        return added;
    }

    boolean hasFlag(int flags) {
        return (Memory.getIntAcquire(sqFlagsAddress) & flags) != 0;
    }

    boolean hasCompletions() {
        return Memory.getIntAcquire(cqTailAddress) != cqHead;
    }

    /**
     * Submits what is published, runs pending task work, and waits for a completion unless the timeout is 0. Returns the
     * number submitted, which hides a timeout or a signal, or else a negated errno.
     */
    long enter(int flags, long timeoutNanos) {
        int all = flags | IORING_ENTER_GETEVENTS;
        if (timeoutNanos != 0 && hasFeature(IORING_FEAT_NO_IOWAIT)) {
            all |= IORING_ENTER_NO_IOWAIT;
        }
        if (timeoutNanos <= 0) {
            return Syscalls.call(SYS_io_uring_enter, fd, unsubmitted(), timeoutNanos == 0 ? 0 : 1, all, 0, 0);
        }
        long argument = waitArgument.address();
        Memory.putTimespec(argument + WAIT_ARGUMENT_BYTES, timeoutNanos);
        Memory.putLong(argument + WAIT_TIMEOUT, argument + WAIT_ARGUMENT_BYTES);
        return Syscalls.call(
                SYS_io_uring_enter, fd, unsubmitted(), 1, all | IORING_ENTER_EXT_ARG, argument, WAIT_ARGUMENT_BYTES);
    }

    /** Passes on the completions that are there now, and returns how many. */
    int reap(Completions completions) {
        int first = cqHead;
        // Acquire: the entries up to this tail are complete. Release, below: we have finished reading them.
        int tail = Memory.getIntAcquire(cqTailAddress);
        if (first == tail) {
            return 0;
        }
        try {
            // The head moves last, so that a completion whose taker found the heap full is passed on again.
            for (; cqHead != tail; cqHead++) {
                long cqe = cqes + (cqHead & cqMask) * CQE_BYTES;
                completions.accept(
                        Memory.getLong(cqe + CQE_USER_DATA),
                        Memory.getInt(cqe + CQE_RESULT),
                        Memory.getInt(cqe + CQE_FLAGS));
            }
        } catch (RuntimeException broken) {
            cqHead++;
            throw broken;
        } finally {
            Memory.putIntRelease(cqHeadAddress, cqHead);
        }
        return tail - first;
    }

    long register(int opcode, long argument, int count) {
        return Syscalls.call(SYS_io_uring_register, fd, opcode, argument, count, 0, 0);
    }

    @Override
    public void close() {
        if (sqes > 0) {
            Memory.unmap(sqes, sqEntries * Sqe.BYTES);
        }
        if (rings > 0) {
            Memory.unmap(rings, ringsBytes);
        }
        Syscalls.close(fd);
    }

    private long map(long bytes, long offset) {
        return Syscalls.call(SYS_mmap, 0, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, fd, offset);
    }

    private static int sqOffset(long params, String field) {
        return Memory.getInt(params + Abi.offset(IO_URING_PARAMS, "sq_off") + Abi.offset(IO_SQRING_OFFSETS, field));
    }

    private static int cqOffset(long params, String field) {
        return Memory.getInt(params + Abi.offset(IO_URING_PARAMS, "cq_off") + Abi.offset(IO_CQRING_OFFSETS, field));
    }
}
