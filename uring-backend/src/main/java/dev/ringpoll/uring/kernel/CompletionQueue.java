package dev.ringpoll.uring.kernel;

import static dev.ringpoll.uring.kernel.UringAbi.IO_URING_CQE;

import dev.ringpoll.linux.Abi;
import dev.ringpoll.linux.Memory;
import java.util.Arrays;

/**
 * A ring's completions, oldest first: those that were spilled to the heap, and then those in the queue that is shared
 * with the kernel. One thread at a time uses it.
 */
public final class CompletionQueue {
    private static final long CQE_BYTES = IO_URING_CQE.byteSize();
    private static final long USER_DATA = Abi.offset(IO_URING_CQE, "user_data");
    /** The result and the flags, which lie side by side and are read as one word. */
    private static final long OUTCOME = Abi.offset(IO_URING_CQE, "res");

    /** Takes a completion. */
    @FunctionalInterface
    public interface Consumer {
        void accept(long userData, int result, int flags);
    }

    private final long headAddress;
    private final long tailAddress;
    private final long cqes;
    private final int mask;
    private int head;

    /** Two words for each completion, from {@code spilledStart} to {@code spilledEnd}. */
    private long[] spilled = {};

    private int spilledStart;
    private int spilledEnd;

    CompletionQueue(long headAddress, long tailAddress, long cqes, int entries) {
        this.headAddress = headAddress;
        this.tailAddress = tailAddress;
        this.cqes = cqes;
        this.mask = entries - 1;
    }

    public int entries() {
        return mask + 1;
    }

    /** The acquire load pairs with the kernel's store of the tail: the entries before that are complete. */
    public int size() {
        return Memory.getIntAcquire(tailAddress) - head + (spilledEnd - spilledStart) / 2;
    }

    public boolean hasSpilled() {
        return spilledEnd > 0;
    }

    /** Empties the shared queue onto the heap, so that the kernel has room for what overflowed. */
    void spill() {
        int tail = Memory.getIntAcquire(tailAddress);
        int needed = spilledEnd + 2 * (tail - head);
        if (needed > spilled.length) {
            spilled = Arrays.copyOf(spilled, 2 * needed);
        }
        for (; head != tail; head++) {
            spilled[spilledEnd++] = Memory.getLong(entry(head) + USER_DATA);
            spilled[spilledEnd++] = Memory.getLong(entry(head) + OUTCOME);
        }
        publishHead();
    }

    /** Passes on the completions that are there now, and returns how many. The consumer may cause a spill. */
    public int reap(Consumer consumer) {
        int count = size();
        if (count == 0) {
            return 0;
        }
        try {
            for (int i = 0; i < count; i++) {
                long userData = hasSpilled() ? spilled[spilledStart] : Memory.getLong(entry(head) + USER_DATA);
                long outcome = hasSpilled() ? spilled[spilledStart + 1] : Memory.getLong(entry(head) + OUTCOME);
                consumer.accept(userData, (int) outcome, (int) (outcome >>> Integer.SIZE));
                // Dropped only now, so that a completion whose consumer threw OutOfMemoryError is passed on again.
                dropOldest();
            }
        } catch (RuntimeException broken) {
            dropOldest();
            throw broken;
        } finally {
            publishHead();
        }
        return count;
    }

    private long entry(int index) {
        return cqes + (index & mask) * CQE_BYTES;
    }

    private void dropOldest() {
        if (!hasSpilled()) {
            head++;
        } else if ((spilledStart += 2) == spilledEnd) {
            spilledStart = 0;
            spilledEnd = 0;
        }
    }

    /** The release store tells the kernel that we have finished reading the entries before the head. */
    private void publishHead() {
        Memory.putIntRelease(headAddress, head);
    }
}
