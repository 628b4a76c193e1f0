package dev.ringpoll.uring.kernel;

import static dev.ringpoll.linux.Abi.MAP_POPULATE;
import static dev.ringpoll.linux.Abi.MAP_SHARED;
import static dev.ringpoll.linux.Abi.PROT_READ;
import static dev.ringpoll.linux.Abi.PROT_WRITE;
import static dev.ringpoll.linux.Abi.SYS_mmap;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_ENTER_EXT_ARG;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_ENTER_GETEVENTS;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_ENTER_NO_IOWAIT;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_ENTER_SQ_WAIT;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_ENTER_SQ_WAKEUP;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_FEAT_NO_IOWAIT;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_OFF_SQES;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_OFF_SQ_RING;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_REGISTER_ENABLE_RINGS;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_SETUP_COOP_TASKRUN;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_SETUP_CQSIZE;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_SETUP_DEFER_TASKRUN;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_SETUP_R_DISABLED;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_SETUP_SINGLE_ISSUER;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_SETUP_SQPOLL;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_SETUP_SUBMIT_ALL;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_SETUP_TASKRUN_FLAG;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_SQ_CQ_OVERFLOW;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_SQ_NEED_WAKEUP;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_SQ_TASKRUN;
import static dev.ringpoll.uring.kernel.UringAbi.IO_CQRING_OFFSETS;
import static dev.ringpoll.uring.kernel.UringAbi.IO_SQRING_OFFSETS;
import static dev.ringpoll.uring.kernel.UringAbi.IO_URING_GETEVENTS_ARG;
import static dev.ringpoll.uring.kernel.UringAbi.IO_URING_PARAMS;
import static dev.ringpoll.uring.kernel.UringAbi.SYS_io_uring_enter;
import static dev.ringpoll.uring.kernel.UringAbi.SYS_io_uring_register;
import static dev.ringpoll.uring.kernel.UringAbi.SYS_io_uring_setup;

import dev.ringpoll.BackendUnavailableException;
import dev.ringpoll.jdk.FullHeap;
import dev.ringpoll.linux.Abi;
import dev.ringpoll.linux.Memory;
import dev.ringpoll.linux.SyscallThread;
import dev.ringpoll.linux.Syscalls;
import dev.ringpoll.uring.RingMode;
import dev.ringpoll.uring.RingSizes;
import java.lang.foreign.Arena;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;

/** An io_uring instance as the kernel sees it: a descriptor and its shared queues. One thread at a time uses it. */
public final class Queues implements AutoCloseable {
    private static final long WAIT_ARGUMENT_BYTES = IO_URING_GETEVENTS_ARG.byteSize();
    private static final long WAIT_SIGNALS = Abi.offset(IO_URING_GETEVENTS_ARG, "sigmask");
    /** Written as one word with the padding behind it, which the kernel also reads. */
    private static final long WAIT_SIGNALS_SIZE = Abi.offset(IO_URING_GETEVENTS_ARG, "sigmask_sz");

    private static final long WAIT_TIMEOUT = Abi.offset(IO_URING_GETEVENTS_ARG, "ts");
    private static final int SQPOLL_IDLE_MILLIS = 2;

    public final RingMode mode;
    public final CompletionQueue completions;
    /** Indexed by buffer group. */
    public final List<BufferRing> bufferRings = new ArrayList<>();

    public final int fd;
    private final int features;
    private final int sqEntries;
    private final Sqe sqe;
    private long rings;
    private final long ringsBytes;
    private long mappedBytes;
    private long sqes;
    private final long sqHeadAddress;
    private final long sqTailAddress;
    private final long sqFlagsAddress;
    /** The submission queue's head, as last read from the kernel. */
    private int sqHead;

    private int sqTail;
    private int publishedSqTail;

    /** Opens the queues with one buffer ring for each buffer group. */
    public static Queues open(RingSizes sizes, RingMode mode, int bufferGroups) throws BackendUnavailableException {
        Queues queues = new Queues(sizes.sqEntries(), sizes.cqEntries(), mode);
        try {
            for (int group = 0; group < bufferGroups; group++) {
                queues.bufferRings.add(new BufferRing(queues, group, sizes.poolBuffers()));
                queues.mappedBytes += queues.bufferRings.getLast().bytes();
            }
            return queues;
        } catch (BackendUnavailableException | OutOfMemoryError e) {
            queues.close();
            throw e;
        }
    }

    public Queues(int sqEntries, int cqEntries, RingMode mode) throws BackendUnavailableException {
        this.sqEntries = sqEntries;
        this.sqe = new Sqe(sqEntries);
        this.mode = mode;
        try (Arena arena = Arena.ofConfined()) {
            long params = arena.allocate(IO_URING_PARAMS).address();
            Memory.putInt(params + Abi.offset(IO_URING_PARAMS, "cq_entries"), cqEntries);
            Memory.putInt(params + Abi.offset(IO_URING_PARAMS, "sq_thread_idle"), SQPOLL_IDLE_MILLIS);
            Memory.putInt(
                    params + Abi.offset(IO_URING_PARAMS, "flags"),
                    setupFlags(mode) | IORING_SETUP_CQSIZE | IORING_SETUP_SUBMIT_ALL);
            fd = (int) SetupErrors.check("io_uring_setup", Syscalls.call(SYS_io_uring_setup, sqEntries, params, 0));
            features = Memory.getInt(params + Abi.offset(IO_URING_PARAMS, "features"));

            // One mapping holds both rings, with the submission ring's array of indexes last.
            ringsBytes = sqOffset(params, "array") + (long) sqEntries * Integer.BYTES;
            rings = map(ringsBytes, IORING_OFF_SQ_RING);
            sqes = rings < 0 ? rings : map(sqEntries * Sqe.BYTES, IORING_OFF_SQES);
            if (sqes < 0) {
                close();
                SetupErrors.check("mmap of a ring", sqes);
            }
            mappedBytes = ringsBytes + sqEntries * Sqe.BYTES;
            sqHeadAddress = rings + sqOffset(params, "head");
            sqTailAddress = rings + sqOffset(params, "tail");
            sqFlagsAddress = rings + sqOffset(params, "flags");
            completions = new CompletionQueue(
                    rings + cqOffset(params, "head"),
                    rings + cqOffset(params, "tail"),
                    rings + cqOffset(params, "cqes"),
                    cqEntries);
            long indexes = rings + sqOffset(params, "array");
            for (int i = 0; i < sqEntries; i++) {
                Memory.putInt(indexes + (long) i * Integer.BYTES, i);
            }
        }
    }

    public boolean hasFeature(int feature) {
        return (features & feature) != 0;
    }

    public long mappedBytes() {
        return mappedBytes;
    }

    /** Entries that the kernel has not taken. The acquire load keeps us from rewriting one that it still reads. */
    public int unsubmitted() {
        if (sqHead != sqTail) {
            sqHead = Memory.getIntAcquire(sqHeadAddress);
        }
        return sqTail - sqHead;
    }

    /** The {@code user_data} of one of the {@link #unsubmitted} entries, counting from 0. */
    public long unsubmittedUserData(int index) {
        return sqe.userDataOf((sqHead + index) & (sqEntries - 1));
    }

    public int unpublished() {
        return sqTail - publishedSqTail;
    }

    public boolean isFull() {
        return sqTail - sqHead == sqEntries && unsubmitted() == sqEntries;
    }

    /** The next entry, which is queued by {@link #commit}. The queue must not be full. */
    public Sqe nextEntry() {
        return sqe.at(sqTail & (sqEntries - 1));
    }

    public void commit() {
        sqTail++;
    }

    /** Shows the committed entries to the kernel, whose acquire load pairs with this store. Returns how many are new. */
    public int publish() {
        int added = sqTail - publishedSqTail;
        if (added > 0) {
            int first = publishedSqTail & (sqEntries - 1);
            int beforeEnd = Math.min(added, sqEntries - first);
            sqe.copyTo(sqes, first, beforeEnd);
            if (added > beforeEnd) {
                sqe.copyTo(sqes, 0, added - beforeEnd);
            }
            publishedSqTail = sqTail;
            Memory.putIntRelease(sqTailAddress, sqTail);
        }
        return added;
    }

    /**
     * Takes back the {@link #unsubmitted} entries. The kernel reads the tail only in {@link #enter}, unless it has a thread that
     * polls the ring.
     */
    public void withdrawUnsubmitted() {
        assert mode != RingMode.SQPOLL;
        if (unsubmitted() > 0) {
            Memory.putIntRelease(sqTailAddress, sqHead);
            sqTail = sqHead;
            publishedSqTail = sqHead;
        }
    }

    public boolean hasFlag(int flags) {
        return (Memory.getIntAcquire(sqFlagsAddress) & flags) != 0;
    }

    /** Whether entering the kernel without waiting would do anything. */
    public boolean needsEnter() {
        return (mode == RingMode.SQPOLL ? sqPollFlags() != 0 : unsubmitted() > 0)
                || hasFlag(IORING_SQ_CQ_OVERFLOW | IORING_SQ_TASKRUN);
    }

    /**
     * Submits what is published, runs pending task work, and waits for a completion unless the timeout is 0. Returns the
     * number submitted, which hides a timeout or a signal, or else a negated errno.
     *
     * @param batch how many completions a deferred ring should bring, if it has them
     */
    public long enter(long timeoutNanos, int batch) {
        long result = enterOnce(timeoutNanos);
        if (mode == RingMode.DEFERRED) {
            collect(batch);
        }
        return result;
    }

    private int sqPollFlags() {
        if (unsubmitted() == 0) {
            return 0;
        }
        // The kernel's thread sets its flag and then reads the tail; we stored the tail and now read the flag.
        VarHandle.fullFence();
        return (hasFlag(IORING_SQ_NEED_WAKEUP) ? IORING_ENTER_SQ_WAKEUP : 0) | (isFull() ? IORING_ENTER_SQ_WAIT : 0);
    }

    private long enterOnce(long timeoutNanos) {
        int all = IORING_ENTER_GETEVENTS | (mode == RingMode.SQPOLL ? sqPollFlags() : 0);
        if (timeoutNanos != 0 && hasFeature(IORING_FEAT_NO_IOWAIT)) {
            all |= IORING_ENTER_NO_IOWAIT;
        }
        if (timeoutNanos <= 0) {
            return Syscalls.call(SYS_io_uring_enter, fd, unsubmitted(), timeoutNanos == 0 ? 0 : 1, all, 0, 0);
        }
        // An io_uring_getevents_arg, and after it the timeout that it points to.
        long argument = SyscallThread.scratchAddress();
        Memory.putLong(argument + WAIT_SIGNALS, 0);
        Memory.putLong(argument + WAIT_SIGNALS_SIZE, 0);
        Memory.putTimespec(argument + WAIT_ARGUMENT_BYTES, timeoutNanos);
        Memory.putLong(argument + WAIT_TIMEOUT, argument + WAIT_ARGUMENT_BYTES);
        return Syscalls.call(
                SYS_io_uring_enter, fd, unsubmitted(), 1, all | IORING_ENTER_EXT_ARG, argument, WAIT_ARGUMENT_BYTES);
    }

    /**
     * From Linux 6.13 one call on a deferred ring completes only about 20 operations, so this asks for more until it
     * has a batch. It also fetches whatever overflowed, which only the issuer can do: that must not wait for a thread
     * that may get stuck.
     */
    private void collect(int batch) {
        for (int before = -1; hasFlag(IORING_SQ_CQ_OVERFLOW | IORING_SQ_TASKRUN); ) {
            boolean overflowed = hasFlag(IORING_SQ_CQ_OVERFLOW);
            int count = completions.size();
            // The kernel can leave its flag set with no work pending, so a call that brings nothing also ends this.
            if (!overflowed && (count >= batch || count == before)) {
                return;
            }
            before = count;
            try {
                if (overflowed) {
                    completions.spill();
                }
                if (Syscalls.call(SYS_io_uring_enter, fd, 0, 0, IORING_ENTER_GETEVENTS, 0, 0) < 0) {
                    return;
                }
            } catch (OutOfMemoryError _) {
                FullHeap.pause();
            }
        }
    }

    /** Makes the calling thread the one issuer of a deferred ring. Returns 0 or a negated errno, and waits out a full heap. */
    public long enable() {
        while (true) {
            try {
                return register(IORING_REGISTER_ENABLE_RINGS, 0, 0);
            } catch (OutOfMemoryError _) {
                FullHeap.pause();
            }
        }
    }

    public long register(int opcode, long argument, int count) {
        return Syscalls.call(SYS_io_uring_register, fd, opcode, argument, count, 0, 0);
    }

    /**
     * Called before the buffers are freed. A kernel thread that polls the ring may still have an operation to run,
     * which must find none. A deferred ring refuses this to all but its issuer, and has no such thread.
     */
    public void unregisterBufferRings() {
        bufferRings.forEach(ring -> ring.unregister(this));
    }

    /** A ring that stayed open would keep its sockets open, so this waits out a full heap. */
    public void closeDespiteFullHeap() {
        while (true) {
            try {
                close();
                return;
            } catch (OutOfMemoryError _) {
                FullHeap.pause();
            }
        }
    }

    /** The kernel cancels the operations that remain, in the background. After a full heap it can be called again. */
    @Override
    public void close() {
        while (!bufferRings.isEmpty()) {
            bufferRings.getLast().unmap();
            bufferRings.removeLast();
        }
        if (sqes > 0) {
            Memory.unmap(sqes, sqEntries * Sqe.BYTES);
            sqes = 0;
        }
        if (rings > 0) {
            Memory.unmap(rings, ringsBytes);
            rings = 0;
        }
        Syscalls.close(fd);
    }

    private static int setupFlags(RingMode mode) {
        return switch (mode) {
            case COOPERATIVE -> IORING_SETUP_COOP_TASKRUN | IORING_SETUP_TASKRUN_FLAG;
            case DEFERRED ->
                IORING_SETUP_SINGLE_ISSUER
                        | IORING_SETUP_DEFER_TASKRUN
                        | IORING_SETUP_TASKRUN_FLAG
                        | IORING_SETUP_R_DISABLED;
            case SQPOLL -> IORING_SETUP_SQPOLL;
        };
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
