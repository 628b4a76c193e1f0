package dev.ringpoll.uring.policy;

import static dev.ringpoll.linux.Abi.O_CLOEXEC;
import static dev.ringpoll.linux.Abi.O_NONBLOCK;
import static dev.ringpoll.linux.Abi.RWF_NOWAIT;
import static dev.ringpoll.linux.Abi.SYS_eventfd2;
import static dev.ringpoll.uring.kernel.UringAbi.EFD_SEMAPHORE;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_CQE_BUFFER_SHIFT;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_CQE_F_BUFFER;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_OP_READ;
import static dev.ringpoll.uring.kernel.UringAbi.IOSQE_BUFFER_SELECT;

import dev.ringpoll.BackendUnavailableException;
import dev.ringpoll.linux.MappedSlabs;
import dev.ringpoll.linux.Syscalls;
import dev.ringpoll.pool.Buffer;
import dev.ringpoll.uring.kernel.BufferRing;
import dev.ringpoll.uring.kernel.Queues;
import dev.ringpoll.uring.kernel.SetupErrors;
import dev.ringpoll.uring.kernel.Sqe;
import dev.ringpoll.uring.ring.Operation;
import dev.ringpoll.uring.ring.ReceiveBuffers;
import dev.ringpoll.uring.ring.Ring;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The stock of a buffer ring, from which the kernel picks when data arrives. It is kept stocked to a target that grows when the
 * kernel runs out and shrinks while most of the stock lies unused. The kernel takes buffers in turn, so every stocked
 * buffer ends up resident and passes through the CPU's caches: a small stock is also a fast one.
 */
public final class ProvidedBuffers extends ReceiveBuffers {
    /** Small messages in large buffers would each take a page, and a miss in the TLB. */
    public static final int SMALL_BYTES = 512;

    private static final int SMALLEST_STOCK = 32;
    private static final int MIN_RESTOCKED = 8;
    /**
     * A slab is as small as one buffer of the usual size, because the buffers that stay in stock after a burst are
     * scattered, and each keeps its slab.
     */
    private static final int SLAB_BYTES = 16 << 10;

    private BufferRing ring;
    /** A descriptor that is always readable. The only way to take a buffer back is to have an operation consume it. */
    private final int drainFd;

    /** The kernel's buffers, by id. Ids are reused last in, first out, so that few are ever used. */
    private @Nullable Buffer[] stock = new Buffer[SMALLEST_STOCK];

    private int[] freeIds = new int[SMALLEST_STOCK];
    private int freeIdCount;
    private int stocked;
    private int target;
    /** Operations that found no buffer since the last replenishing. */
    private int misses;

    private int minStockedSinceTrim;
    /** Trims still needed before the slabs that a smaller target left idle are freed. */
    private int trimsOwed;

    public ProvidedBuffers(BufferRing ring, int maxBuffers, int bufferBytes, int drainFd) {
        super((long) maxBuffers * bufferBytes, SLAB_BYTES, new MappedSlabs(), bufferBytes);
        this.ring = ring;
        this.drainFd = drainFd;
        target = Math.min(SMALLEST_STOCK, ring.entries);
        replenish();
    }

    /** Opens a descriptor for {@code drainFd}, which any number of pools can share. */
    public static int openDrain() throws BackendUnavailableException {
        return (int) SetupErrors.check(
                "eventfd", Syscalls.call(SYS_eventfd2, 0xFFFF_FFFFL, EFD_SEMAPHORE | O_NONBLOCK | O_CLOEXEC, 0));
    }

    @Override
    public Buffer picked(int completionFlags) {
        return Objects.requireNonNull(
                stock[completionFlags >>> IORING_CQE_BUFFER_SHIFT], "the kernel picked a buffer twice");
    }

    @Override
    public void select(Sqe sqe) {
        sqe.addFlags(IOSQE_BUFFER_SELECT);
        sqe.setBufferIndex(ring.group);
    }

    @Override
    public Buffer takePicked(int completionFlags) {
        Buffer buffer = picked(completionFlags);
        int id = completionFlags >>> IORING_CQE_BUFFER_SHIFT;
        stock[id] = null;
        freeIds[freeIdCount++] = id;
        minStockedSinceTrim = Math.min(minStockedSinceTrim, --stocked);
        return buffer;
    }

    @Override
    public boolean ranOut() {
        misses++;
        return stocked == 0 && target == ring.entries && pool.pooledBytes() < limitBytes;
    }

    @Override
    public void replenish() {
        if (misses > 0) {
            raiseTarget();
            misses = 0;
            minStockedSinceTrim = 0;
        }
        // At light load a pass takes one buffer, and restocking costs less for several at once.
        if (target - stocked >= Math.min(target / 4, MIN_RESTOCKED)) {
            restock();
        }
    }

    private void restock() {
        int before = stocked;
        while (stocked < target) {
            Buffer buffer = acquire(bufferBytes);
            if (buffer == null) {
                break;
            }
            provide(buffer);
        }
        if (stocked != before) {
            ring.publish();
        }
    }

    @Override
    public boolean holdsSpareMemory() {
        return target > SMALLEST_STOCK
                || trimsOwed > 0
                || pool.pooledBytes() > (long) SMALLEST_STOCK * Math.max(SLAB_BYTES, bufferBytes);
    }

    @Override
    public void trim(Ring owner) {
        int peakUsed = target - minStockedSinceTrim;
        int needed = Math.max(SMALLEST_STOCK, Integer.highestOneBit(Math.max(peakUsed, 1)) * 4);
        trimsOwed = Math.max(0, trimsOwed - 1);
        if (needed < target) {
            target = needed;
            trimsOwed = 3;
            for (int surplus = stocked - target; surplus > 0; surplus--) {
                new Drain().submitHolding(owner);
            }
        }
        minStockedSinceTrim = target;
        cache.trim();
    }

    @Override
    public long bytesInUse() {
        // A rescue empties the stock and fills it again, perhaps in the middle of the count.
        int stockedBefore = stocked;
        long bytes = pool.bytesInUse();
        VarHandle.loadLoadFence();
        return Math.max(0, bytes - (long) Math.max(stockedBefore, stocked) * bufferBytes);
    }

    @Override
    public void moveTo(Queues fresh) {
        ring.withdraw(stocked);
        ring = fresh.bufferRings.get(ring.group);
        releaseStock();
        target = Math.min(target, ring.entries);
    }

    @Override
    public void close() {
        releaseStock();
        super.close();
    }

    private void releaseStock() {
        for (int id = 0; id < stock.length; id++) {
            Buffer buffer = stock[id];
            if (buffer != null) {
                stock[id] = null;
                cache.release(buffer);
            }
        }
        stocked = 0;
        freeIdCount = 0;
    }

    private void raiseTarget() {
        int raised = Math.min(2 * Integer.highestOneBit(target + misses), ring.entries);
        try {
            if (raised > stock.length) {
                freeIds = Arrays.copyOf(freeIds, raised);
                stock = Arrays.copyOf(stock, raised);
            }
            target = raised;
        } catch (OutOfMemoryError _) {
            // Reads that find no buffer fall back to a plain system call, as at the pool's limit.
        }
    }

    private void provide(Buffer buffer) {
        int id = freeIdCount > 0 ? freeIds[--freeIdCount] : stocked;
        stock[id] = buffer;
        stocked++;
        ring.add(buffer.address(), bufferBytes, id);
    }

    /** Takes one buffer back from the kernel. */
    private final class Drain extends Operation {
        @Override
        protected boolean prepare(Ring owner, Sqe sqe) {
            sqe.fill(IORING_OP_READ, drainFd, 0, Long.BYTES);
            sqe.setOperationFlags(RWF_NOWAIT);
            select(sqe);
            return true;
        }

        @Override
        protected void onCompletion(Ring owner, int result, int flags) {
            if ((flags & IORING_CQE_F_BUFFER) != 0) {
                cache.release(takePicked(flags));
            }
        }
    }
}
