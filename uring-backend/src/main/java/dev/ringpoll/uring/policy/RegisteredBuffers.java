package dev.ringpoll.uring.policy;

import static dev.ringpoll.linux.Abi.ENOMEM;

import dev.ringpoll.BackendUnavailableException;
import dev.ringpoll.pool.Buffer;
import dev.ringpoll.uring.RingSizes;
import dev.ringpoll.uring.kernel.Queues;
import dev.ringpoll.uring.kernel.SetupErrors;
import dev.ringpoll.uring.ring.ReceiveBuffers;
import dev.ringpoll.uring.ring.Ring;
import dev.ringpoll.uring.ring.Sizing;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A pool of {@link RegisteredSlabs}. */
public final class RegisteredBuffers extends ReceiveBuffers {
    static final int SMALLEST_BYTES = 512;
    /** The kernel's limit on one registered buffer, which is what a slab is. */
    private static final long MAX_SLAB_BYTES = 1 << 30;

    private final RegisteredSlabs slabs;
    private final boolean fixed;

    private RegisteredBuffers(
            RegisteredSlabs slabs, long limitBytes, long slabBytes, boolean fixed, int... classBytes) {
        super(limitBytes, slabBytes, slabs, classBytes);
        this.slabs = slabs;
        this.fixed = fixed;
    }

    /** Buffers of one size, all pinned from the start. */
    public static RegisteredBuffers fixed(Queues queues, RingSizes sizes) throws BackendUnavailableException {
        long bytes = Sizing.poolBytes(sizes);
        if (bytes > MAX_SLAB_BYTES) {
            throw new BackendUnavailableException("registered buffers can take at most 1 GiB a ring, not "
                    + sizes.poolBuffers() + " times " + sizes.bufferBytes() + " bytes");
        }
        var pool =
                new RegisteredBuffers(new RegisteredSlabs(queues, bytes, 1), bytes, bytes, true, sizes.bufferBytes());
        Buffer first = pool.acquire(sizes.bufferBytes());
        if (first == null) {
            pool.close();
            SetupErrors.check(
                    "registering " + bytes / 1024 + " KiB of buffers",
                    pool.slabs.registerError() < 0 ? pool.slabs.registerError() : -ENOMEM);
        } else {
            first.release();
        }
        return pool;
    }

    /** Buffers of every power of two up to a slab. A slab is pinned when it is needed, and let go when it lies idle. */
    public static RegisteredBuffers growing(Queues queues, RingSizes sizes) throws BackendUnavailableException {
        int slabBytes = sizes.bufferBytes();
        int[] classBytes = IntStream.iterate(SMALLEST_BYTES, bytes -> bytes <= slabBytes, bytes -> 2 * bytes)
                .toArray();
        var slabs = new RegisteredSlabs(queues, slabBytes, sizes.poolBuffers());
        return new RegisteredBuffers(slabs, Sizing.poolBytes(sizes), slabBytes, false, classBytes);
    }

    @Override
    public int slotOf(long address) {
        return slabs.slotOf(address);
    }

    @Override
    public @Nullable Buffer acquireRegistered(int bytes) {
        return bytes <= bufferBytes ? acquire(bytes) : null;
    }

    @Override
    public boolean holdsSpareMemory() {
        return !fixed && (!cache.isEmpty() || slabs.registerError() < 0);
    }

    @Override
    public void trim(Ring ring) {
        if (!fixed) {
            cache.trim();
            slabs.tryAgain();
        }
    }

    @Override
    public void close() {
        slabs.close();
        super.close();
    }
}
