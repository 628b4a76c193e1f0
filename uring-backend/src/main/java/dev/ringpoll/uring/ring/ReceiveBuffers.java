package dev.ringpoll.uring.ring;

import dev.ringpoll.pool.Buffer;
import dev.ringpoll.pool.BufferCache;
import dev.ringpoll.pool.BufferPool;
import dev.ringpoll.pool.SlabAllocator;
import dev.ringpoll.uring.kernel.Queues;
import dev.ringpoll.uring.kernel.Sqe;
import org.jspecify.annotations.Nullable;

/** One ring's pool of receive buffers. The ring's holder calls it; readers release buffers from any thread. */
public abstract class ReceiveBuffers {
    public final BufferPool pool;
    public final BufferCache cache;
    public final long limitBytes;
    /** The largest size. */
    public final int bufferBytes;

    /** @param classBytes the sizes of buffers, in ascending order */
    public ReceiveBuffers(long limitBytes, long slabBytes, SlabAllocator allocator, int... classBytes) {
        this.limitBytes = limitBytes;
        this.bufferBytes = classBytes[classBytes.length - 1];
        pool = BufferPool.builder()
                .sizeClasses(classBytes)
                .slabBytes(slabBytes)
                .limitBytes(limitBytes)
                .allocator(allocator)
                .build();
        cache = pool.newCache();
    }

    /** A buffer for one operation to name, or null if there is none. */
    public final @Nullable Buffer acquire(int bytes) {
        try {
            return cache.acquire(bytes);
        } catch (OutOfMemoryError _) {
            return null;
        }
    }

    /** The buffer that the kernel picked for a completion with IORING_CQE_F_BUFFER. */
    public Buffer picked(int completionFlags) {
        throw new IllegalStateException("the kernel picked a buffer, but none was provided");
    }

    /** Takes that buffer out of the kernel's stock. */
    public Buffer takePicked(int completionFlags) {
        return picked(completionFlags);
    }

    /** Has the kernel pick this entry's buffer from this pool. */
    public void select(Sqe sqe) {
        throw new IllegalStateException("the kernel cannot pick from this pool");
    }

    /** Called before each entry to the kernel. */
    public void replenish() {}

    /** Called when an operation ended in ENOBUFS. Returns whether only a larger buffer ring would have helped. */
    public boolean ranOut() {
        return false;
    }

    /** The result is exact for the ring's holder, and only a hint for other threads. */
    public abstract boolean holdsSpareMemory();

    public abstract void trim(Ring ring);

    /** What calls, read-aheads and leases hold. Any thread may ask; the answer is exact while the ring is idle. */
    public long bytesInUse() {
        return pool.bytesInUse();
    }

    /** Called when the ring's queues are being replaced, and every completion of the old ones has been taken. */
    public void moveTo(Queues fresh) {}

    /** The slot under which the memory at this address is registered with the ring, or -1. */
    public int slotOf(long address) {
        return -1;
    }

    /** A buffer that is registered with the ring, or null if there is none of this size. */
    public @Nullable Buffer acquireRegistered(int bytes) {
        return null;
    }

    /** The caller ensures that no operation in flight can touch a buffer. */
    public void close() {
        pool.close();
    }
}
