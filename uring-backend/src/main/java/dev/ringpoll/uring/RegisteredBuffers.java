package dev.ringpoll.uring;

import static dev.ringpoll.linux.Abi.ENOMEM;
import static dev.ringpoll.linux.Abi.IOVEC;
import static dev.ringpoll.uring.UringAbi.IORING_REGISTER_BUFFERS;
import static dev.ringpoll.uring.UringAbi.IORING_UNREGISTER_BUFFERS;

import dev.ringpoll.BackendUnavailableException;
import dev.ringpoll.linux.Abi;
import dev.ringpoll.linux.MappedSlabs;
import dev.ringpoll.linux.Memory;
import dev.ringpoll.pool.Buffer;
import java.lang.foreign.Arena;

/** One slab, pinned and mapped by the kernel for the life of the ring, so that a request need not look its pages up. */
final class RegisteredBuffers extends ReceiveBuffers {
    /** The kernel's limit on one registered buffer, which is what the slab is. */
    private static final long MAX_SLAB_BYTES = 1 << 30;

    RegisteredBuffers(Queues queues, RingSizes sizes) throws BackendUnavailableException {
        super(
                sizes.poolBuffers(),
                sizes.bufferBytes(),
                (long) sizes.poolBuffers() * sizes.bufferBytes(),
                new MappedSlabs());
        long slabBytes = (long) sizes.poolBuffers() * bufferBytes;
        if (slabBytes > MAX_SLAB_BYTES) {
            throw new BackendUnavailableException("registered buffers can take at most 1 GiB a ring, not "
                    + sizes.poolBuffers() + " times " + bufferBytes + " bytes");
        }
        Buffer first = acquire();
        long result = -ENOMEM;
        if (first != null) {
            try (Arena arena = Arena.ofConfined()) {
                long slab = arena.allocate(IOVEC).address();
                Memory.putLong(
                        slab + Abi.offset(IOVEC, "iov_base"), first.address() - (long) first.index() * bufferBytes);
                Memory.putLong(slab + Abi.offset(IOVEC, "iov_len"), slabBytes);
                result = queues.register(IORING_REGISTER_BUFFERS, slab, 1);
            }
            cache.release(first);
        }
        if (result < 0) {
            pool.close();
            Refusal.check("registering " + slabBytes / 1024 + " KiB of buffers", result);
        }
    }

    @Override
    boolean holdsSpareMemory() {
        return false;
    }

    @Override
    void trim(Ring ring) {}

    @Override
    void close(Queues queues) {
        // Closing the ring would do this too, but later, and until then the memory counts as locked.
        queues.register(IORING_UNREGISTER_BUFFERS, 0, 0);
        super.close(queues);
    }
}
