package dev.ringpoll.uring.kernel;

import static dev.ringpoll.uring.kernel.UringAbi.IORING_REGISTER_PBUF_RING;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_UNREGISTER_PBUF_RING;
import static dev.ringpoll.uring.kernel.UringAbi.IO_URING_BUF;
import static dev.ringpoll.uring.kernel.UringAbi.IO_URING_BUF_REG;

import dev.ringpoll.BackendUnavailableException;
import dev.ringpoll.linux.Abi;
import dev.ringpoll.linux.Memory;
import java.lang.foreign.Arena;
import java.lang.invoke.VarHandle;

/**
 * The queue from which the kernel picks buffers of one group. It belongs to a {@link Queues}, and is closed with it.
 */
public final class BufferRing {
    private static final long ENTRY_BYTES = IO_URING_BUF.byteSize();
    private static final long ADDRESS = Abi.offset(IO_URING_BUF, "addr");
    private static final long LENGTH = Abi.offset(IO_URING_BUF, "len");
    private static final long ID = Abi.offset(IO_URING_BUF, "bid");
    /** The ring's tail lies over this field of its first entry. */
    private static final long TAIL = Abi.offset(IO_URING_BUF, "resv");

    public final int group;
    public final int entries;
    private final long address;
    private int tail;

    public BufferRing(Queues queues, int group, int entries) throws BackendUnavailableException {
        this.group = group;
        this.entries = entries;
        address = SetupErrors.check("mmap of a buffer ring", Memory.map(bytes()));
        long result = register(queues, IORING_REGISTER_PBUF_RING, address, entries);
        if (result < 0) {
            unmap();
            SetupErrors.check("setting up a buffer ring", result);
        }
    }

    long bytes() {
        return entries * ENTRY_BYTES;
    }

    /** The kernel sees the buffer after {@link #publish}. */
    public void add(long buffer, int length, int id) {
        long entry = address + (tail++ & (entries - 1)) * ENTRY_BYTES;
        Memory.putLong(entry + ADDRESS, buffer);
        Memory.putInt(entry + LENGTH, length);
        Memory.putShort(entry + ID, id);
    }

    public void publish() {
        // Pairs with the kernel's acquire load of the tail, which must not see entries that are half written.
        VarHandle.releaseFence();
        Memory.putShort(address + TAIL, tail);
    }

    /**
     * Takes back the buffers that the kernel has not picked, by moving the tail back to its head. A receive that runs
     * later finds none, and leaves its socket alone. The kernel must not be picking meanwhile.
     */
    public void withdraw(int unpicked) {
        tail -= unpicked;
        publish();
    }

    void unregister(Queues queues) {
        register(queues, IORING_UNREGISTER_PBUF_RING, 0, 0);
    }

    /** The kernel has its own reference to the pages. */
    void unmap() {
        Memory.unmap(address, bytes());
    }

    private long register(Queues queues, int opcode, long ringAddress, int ringEntries) {
        try (Arena arena = Arena.ofConfined()) {
            long registration = arena.allocate(IO_URING_BUF_REG).address();
            Memory.putLong(registration + Abi.offset(IO_URING_BUF_REG, "ring_addr"), ringAddress);
            Memory.putInt(registration + Abi.offset(IO_URING_BUF_REG, "ring_entries"), ringEntries);
            Memory.putShort(registration + Abi.offset(IO_URING_BUF_REG, "bgid"), group);
            return queues.register(opcode, registration, 1);
        }
    }
}
