package dev.ringpoll.uring.policy;

import static dev.ringpoll.linux.Abi.IOVEC;
import static dev.ringpoll.linux.Abi.MADV_DONTNEED;
import static dev.ringpoll.linux.Abi.SYS_madvise;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_REGISTER_BUFFERS;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_REGISTER_BUFFERS_UPDATE;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_UNREGISTER_BUFFERS;
import static dev.ringpoll.uring.kernel.UringAbi.IO_URING_RSRC_UPDATE2;

import dev.ringpoll.BackendUnavailableException;
import dev.ringpoll.linux.Abi;
import dev.ringpoll.linux.Errno;
import dev.ringpoll.linux.Memory;
import dev.ringpoll.linux.Syscalls;
import dev.ringpoll.pool.SlabAllocator;
import dev.ringpoll.uring.kernel.Queues;
import dev.ringpoll.uring.kernel.SetupErrors;
import java.lang.foreign.Arena;
import java.util.BitSet;

/**
 * Slabs that are pinned and mapped by the kernel, each in a slot of a ring's table, so that an operation need not look
 * its pages up. They lie side by side, so an address gives its slot. Until {@link #close} only the ring's holder calls
 * it.
 */
final class RegisteredSlabs implements SlabAllocator {
    private final Queues queues;
    private final long slabBytes;
    private final int slots;
    private final long base;
    private final BitSet taken;
    /** The negated errno of a registration that failed. No other is tried until {@link #tryAgain}. */
    private long registerError;

    private volatile boolean closed;

    RegisteredSlabs(Queues queues, long slabBytes, int slots) throws BackendUnavailableException {
        this.queues = queues;
        this.slabBytes = slabBytes;
        this.slots = slots;
        this.taken = new BitSet(slots);
        try (Arena arena = Arena.ofConfined()) {
            long emptyTable = arena.allocate(IOVEC, slots).address();
            SetupErrors.check("registering buffers", queues.register(IORING_REGISTER_BUFFERS, emptyTable, slots));
        }
        base = SetupErrors.check("mmap of registered buffers", Memory.map(slots * slabBytes));
    }

    @Override
    public Block allocate(long bytes) {
        int slot = taken.nextClearBit(0);
        long address = base + slot * slabBytes;
        Block block = new Block(Memory.ALL.asSlice(address, bytes), () -> free(slot));
        if (registerError < 0 || (registerError = Math.min(0, update(slot, address, slabBytes))) < 0) {
            throw new OutOfMemoryError("cannot register more buffers: " + Errno.describe(registerError));
        }
        taken.set(slot);
        return block;
    }

    /** Returns -1 for memory that is not in these slabs. */
    int slotOf(long address) {
        return address >= base && address < base + slots * slabBytes ? (int) ((address - base) / slabBytes) : -1;
    }

    long registerError() {
        return registerError;
    }

    void tryAgain() {
        registerError = 0;
    }

    /** Slabs that are in use stay mapped until they are freed, by any thread. */
    void close() {
        // Closing the ring would do this too, but later, and until then the memory counts as locked.
        queues.register(IORING_UNREGISTER_BUFFERS, 0, 0);
        for (int slot = taken.nextClearBit(0); slot < slots; slot = taken.nextClearBit(slot + 1)) {
            Memory.unmap(base + slot * slabBytes, slabBytes);
        }
        closed = true;
    }

    private void free(int slot) {
        long address = base + slot * slabBytes;
        if (closed) {
            Memory.unmap(address, slabBytes);
            return;
        }
        update(slot, 0, 0);
        Syscalls.call(SYS_madvise, address, slabBytes, MADV_DONTNEED);
        taken.clear(slot);
    }

    private long update(int slot, long address, long bytes) {
        try (Arena arena = Arena.ofConfined()) {
            long slab = arena.allocate(IOVEC).address();
            Memory.putLong(slab + Abi.offset(IOVEC, "iov_base"), address);
            Memory.putLong(slab + Abi.offset(IOVEC, "iov_len"), bytes);
            long update = arena.allocate(IO_URING_RSRC_UPDATE2).address();
            Memory.putInt(update + Abi.offset(IO_URING_RSRC_UPDATE2, "offset"), slot);
            Memory.putLong(update + Abi.offset(IO_URING_RSRC_UPDATE2, "data"), slab);
            Memory.putInt(update + Abi.offset(IO_URING_RSRC_UPDATE2, "nr"), 1);
            return queues.register(IORING_REGISTER_BUFFERS_UPDATE, update, (int) IO_URING_RSRC_UPDATE2.byteSize());
        }
    }
}
