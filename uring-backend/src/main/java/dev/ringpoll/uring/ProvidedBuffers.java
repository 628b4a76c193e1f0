package dev.ringpoll.uring;

import static dev.ringpoll.linux.Abi.O_CLOEXEC;
import static dev.ringpoll.linux.Abi.O_NONBLOCK;
import static dev.ringpoll.linux.Abi.SYS_eventfd2;
import static dev.ringpoll.uring.UringAbi.EFD_SEMAPHORE;
import static dev.ringpoll.uring.UringAbi.IORING_CQE_BUFFER_SHIFT;
import static dev.ringpoll.uring.UringAbi.IORING_CQE_F_BUFFER;
import static dev.ringpoll.uring.UringAbi.IORING_OP_READ;
import static dev.ringpoll.uring.UringAbi.IORING_REGISTER_PBUF_RING;
import static dev.ringpoll.uring.UringAbi.IORING_UNREGISTER_PBUF_RING;
import static dev.ringpoll.uring.UringAbi.IOSQE_BUFFER_SELECT;
import static dev.ringpoll.uring.UringAbi.IO_URING_BUF;
import static dev.ringpoll.uring.UringAbi.IO_URING_BUF_REG;

import dev.ringpoll.BackendUnavailableException;
import dev.ringpoll.linux.Abi;
import dev.ringpoll.linux.MappedSlabs;
import dev.ringpoll.linux.Memory;
import dev.ringpoll.linux.Syscalls;
import dev.ringpoll.pool.Buffer;
import java.lang.foreign.Arena;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A buffer ring, from which the kernel picks when data arrives. It is kept stocked to a target that grows when the
 * kernel runs out and shrinks while most of the stock lies unused. The kernel takes buffers in turn, so every stocked
 * buffer ends up resident and passes through the CPU's caches: a small stock is also a fast one.
 */
final class ProvidedBuffers extends ReceiveBuffers {
    /** Small messages in large buffers would each take a page, and a miss in the TLB. */
    static final int SMALL_BYTES = 512;

    private static final int SMALLEST_STOCK = 32;
    /** One buffer of the usual size, because the buffers that stay in stock after a burst are scattered, and each keeps its slab. */
    private static final int SLAB_BYTES = 16 << 10;

    private static final long ENTRY_BYTES = IO_URING_BUF.byteSize();
    private static final long ADDRESS = Abi.offset(IO_URING_BUF, "addr");
    private static final long LENGTH = Abi.offset(IO_URING_BUF, "len");
    private static final long ID = Abi.offset(IO_URING_BUF, "bid");
    private static final long GROUP = Abi.offset(IO_URING_BUF_REG, "bgid");
    /** The ring's tail lies over this field of its first entry. */
    private static final long TAIL = Abi.offset(IO_URING_BUF, "resv");

    private final int group;
    private final int entries;
    private final long ring;
    /** A descriptor that is always readable. The only way to take a buffer back is to have a request consume it. */
    private final int drainFd;

    /** The kernel's buffers, by id. Ids are reused last in, first out, so that few are ever used. */
    private @Nullable Buffer[] stock = new Buffer[SMALLEST_STOCK];

    private int[] freeIds = new int[SMALLEST_STOCK];
    private int freeIdCount;
    private int stocked;
    private int target;
    private int tail;
    /** Requests that found no buffer since the last replenishing. */
    private int misses;

    private int fewestStockedSinceTrim;
    /** Trims still needed before the slabs that a smaller target left idle are freed. */
    private int trimsOwed;

    ProvidedBuffers(Queues queues, RingSizes sizes) throws BackendUnavailableException {
        this(queues, 0, sizes.poolBuffers(), sizes.bufferBytes());
    }

    static ProvidedBuffers small(Queues queues, RingSizes sizes) throws BackendUnavailableException {
        return new ProvidedBuffers(queues, 1, sizes.poolBuffers(), SMALL_BYTES);
    }

    private ProvidedBuffers(Queues queues, int group, int entries, int bufferBytes) throws BackendUnavailableException {
        super(entries, bufferBytes, SLAB_BYTES, new MappedSlabs());
        this.group = group;
        this.entries = entries;
        target = Math.min(SMALLEST_STOCK, entries);
        ring = Refusal.check("mmap of a buffer ring", Memory.map(ringBytes()));
        long result;
        try (Arena arena = Arena.ofConfined()) {
            long request = arena.allocate(IO_URING_BUF_REG).address();
            Memory.putLong(request + Abi.offset(IO_URING_BUF_REG, "ring_addr"), ring);
            Memory.putInt(request + Abi.offset(IO_URING_BUF_REG, "ring_entries"), entries);
            Memory.putShort(request + GROUP, group);
            result = queues.register(IORING_REGISTER_PBUF_RING, request, 1);
        }
        if (result >= 0) {
            result = Syscalls.call(SYS_eventfd2, 0xFFFF_FFFFL, EFD_SEMAPHORE | O_NONBLOCK | O_CLOEXEC, 0);
        }
        if (result < 0) {
            Memory.unmap(ring, ringBytes());
        }
        drainFd = (int) Refusal.check("setting up a buffer ring", result);
        replenish();
    }

    @Override
    Buffer picked(int completionFlags) {
        return Objects.requireNonNull(
                stock[completionFlags >>> IORING_CQE_BUFFER_SHIFT], "the kernel picked a buffer twice");
    }

    @Override
    void select(long sqe) {
        Sqe.addFlags(sqe, IOSQE_BUFFER_SELECT);
        Sqe.setBufferGroup(sqe, group);
    }

    @Override
    Buffer takePicked(int completionFlags) {
        Buffer buffer = picked(completionFlags);
        int id = completionFlags >>> IORING_CQE_BUFFER_SHIFT;
        stock[id] = null;
        freeIds[freeIdCount++] = id;
        fewestStockedSinceTrim = Math.min(fewestStockedSinceTrim, --stocked);
        return buffer;
    }

    @Override
    void ranOut() {
        misses++;
    }

    @Override
    void replenish() {
        if (misses > 0) {
            raiseTarget();
            misses = 0;
            fewestStockedSinceTrim = 0;
        }
        int before = tail;
        while (stocked < target) {
            Buffer buffer = acquire();
            if (buffer == null) {
                break;
            }
            provide(buffer);
        }
        if (tail != before) {
            // Pairs with the kernel's acquire load of the tail, which must not see entries that are half written.
            VarHandle.releaseFence();
            Memory.putShort(ring + TAIL, tail);
        }
    }

    @Override
    boolean holdsSpareMemory() {
        return target > SMALLEST_STOCK
                || trimsOwed > 0
                || pool.pooledBytes() > (long) SMALLEST_STOCK * Math.max(SLAB_BYTES, bufferBytes);
    }

    @Override
    void trim(Ring owner) {
        int mostUsed = target - fewestStockedSinceTrim;
        int needed = Math.max(SMALLEST_STOCK, Integer.highestOneBit(Math.max(mostUsed, 1)) * 4);
        trimsOwed = Math.max(0, trimsOwed - 1);
        if (needed < target) {
            target = needed;
            trimsOwed = 3;
            for (int surplus = stocked - target; surplus > 0; surplus--) {
                new Drain().submitHolding(owner);
            }
        }
        fewestStockedSinceTrim = target;
        cache.trim();
    }

    @Override
    long bytesInUse() {
        return Math.max(0, pool.bytesInUse() - (long) stocked * bufferBytes);
    }

    @Override
    long ringBytes() {
        return entries * ENTRY_BYTES;
    }

    @Override
    void close(Queues queues) {
        stocked = 0;
        // A kernel thread that polls the ring may still have a drain to run, which must find no buffer.
        try (Arena arena = Arena.ofConfined()) {
            long request = arena.allocate(IO_URING_BUF_REG).address();
            Memory.putShort(request + GROUP, group);
            queues.register(IORING_UNREGISTER_PBUF_RING, request, 1);
        }
        for (Buffer buffer : stock) {
            if (buffer != null) {
                cache.release(buffer);
            }
        }

        Memory.unmap(ring, ringBytes());
        Syscalls.close(drainFd);
        super.close(queues);
    }

    private void raiseTarget() {
        int raised = Math.min(2 * Integer.highestOneBit(target + misses), entries);
        try {
            if (raised > stock.length) {
                freeIds = Arrays.copyOf(freeIds, raised);
                stock = Arrays.copyOf(stock, raised);
            }
            target = raised;
        } catch (OutOfMemoryError _) {
            // Reads that find no buffer do without, as at the pool's limit.
        }
    }

    private void provide(Buffer buffer) {
        int id = freeIdCount > 0 ? freeIds[--freeIdCount] : stocked;
        stock[id] = buffer;
        stocked++;
        long entry = ring + (tail++ & (entries - 1)) * ENTRY_BYTES;
        Memory.putLong(entry + ADDRESS, buffer.address());
        Memory.putInt(entry + LENGTH, bufferBytes);
        Memory.putShort(entry + ID, id);
    }

    /** Takes one buffer back from the kernel.  */
    private final class Drain extends Operation {
        @Override
        boolean prepare(Ring owner, long sqe) {
            Sqe.fill(sqe, IORING_OP_READ, drainFd, 0, Long.BYTES);
            select(sqe);
            return true;
        }

        @Override
        void onCompletion(Ring owner, int result, int flags) {
            if ((flags & IORING_CQE_F_BUFFER) != 0) {
                cache.release(takePicked(flags));
            }
        }
    }
}
