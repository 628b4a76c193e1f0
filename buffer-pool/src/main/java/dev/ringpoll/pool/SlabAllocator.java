package dev.ringpoll.pool;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Where a pool gets its memory. */
@FunctionalInterface
public interface SlabAllocator {
    /** The alignment of every slab, which suits {@code O_DIRECT}. */
    int ALIGNMENT_BYTES = 4096;

    /** Takes each slab from a shared arena of its own. */
    SlabAllocator ARENAS = bytes -> {
        Arena arena = Arena.ofShared();
        return new Block(arena.allocate(bytes, ALIGNMENT_BYTES), arena::close);
    };

    /**
     * Allocates a slab of exactly {@code bytes}: the pool keeps its accounts by the size of the memory.
     *
     * @throws OutOfMemoryError if the system has no memory for it
     */
    Block allocate(long bytes);

    /**
     * Native memory and the way to give it back.
     *
     * @param memory usable from any thread
     * @param free run once, on any thread
     */
    record Block(MemorySegment memory, Runnable free) {}
}
