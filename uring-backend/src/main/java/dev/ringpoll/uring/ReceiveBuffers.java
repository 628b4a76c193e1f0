package dev.ringpoll.uring;

import dev.ringpoll.pool.Buffer;
import dev.ringpoll.pool.BufferCache;
import dev.ringpoll.pool.BufferPool;
import dev.ringpoll.pool.SlabAllocator;
import org.jspecify.annotations.Nullable;

/** One ring's pool of receive buffers. The ring's holder calls it; readers release buffers from any thread. */
abstract class ReceiveBuffers {
    final BufferPool pool;
    final BufferCache cache;
    final int bufferBytes;

    ReceiveBuffers(int count, int bufferBytes, long slabBytes, SlabAllocator allocator) {
        this.bufferBytes = bufferBytes;
        pool = BufferPool.builder()
                .sizeClasses(bufferBytes)
                .slabBytes(slabBytes)
                .limitBytes((long) count * bufferBytes)
                .allocator(allocator)
                .build();
        cache = pool.newCache();
    }

    /** A buffer for one request to name, or null if there is none. */
    final @Nullable Buffer acquire() {
        try {
            return cache.acquire(bufferBytes);
        } catch (OutOfMemoryError _) {
            return null;
        }
    }

    /** The buffer that the kernel picked for a completion with IORING_CQE_F_BUFFER. */
    Buffer picked(int completionFlags) {
        throw new IllegalStateException("the kernel picked a buffer, but none was provided");
    }

    /** Takes that buffer out of the kernel's stock. */
    Buffer takePicked(int completionFlags) {
        return picked(completionFlags);
    }

    /** Has the kernel pick this entry's buffer from this pool. */
    void select(long sqe) {
        throw new IllegalStateException("the kernel cannot pick from this pool");
    }

    /** Called before each entry to the kernel. */
    void replenish() {}

    /** A request ended in ENOBUFS. */
    void ranOut() {}

    abstract boolean holdsSpareMemory();

    abstract void trim(Ring ring);

    /** What calls, read-aheads and leases hold. Any thread may ask; the answer is exact while the ring is idle. */
    long bytesInUse() {
        return pool.bytesInUse();
    }

    /** The size of the queue that is shared with the kernel, if there is one. */
    long ringBytes() {
        return 0;
    }

    /** No request is in flight that could touch a buffer. */
    void close(Queues queues) {
        pool.close();
    }
}
