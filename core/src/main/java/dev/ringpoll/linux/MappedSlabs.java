package dev.ringpoll.linux;

import dev.ringpoll.pool.SlabAllocator;

/** Slabs straight from {@code mmap}, so that untouched buffers take no memory and freed ones go back to the system. */
public final class MappedSlabs implements SlabAllocator {
    public MappedSlabs() {}

    @Override
    public Block allocate(long bytes) {
        long address = Memory.map(bytes);
        if (address < 0) {
            throw new OutOfMemoryError("cannot map " + bytes + " bytes for buffers: " + Errno.describe(address));
        }
        return new Block(Memory.ALL.asSlice(address, bytes), () -> Memory.unmap(address, bytes));
    }
}
