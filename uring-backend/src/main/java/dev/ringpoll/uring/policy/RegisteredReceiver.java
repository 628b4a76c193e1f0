package dev.ringpoll.uring.policy;

import static dev.ringpoll.uring.kernel.UringAbi.IORING_OP_READ_FIXED;

import dev.ringpoll.pool.Buffer;
import dev.ringpoll.spi.Span;
import dev.ringpoll.uring.BufferPolicy;
import dev.ringpoll.uring.UringCounter;
import dev.ringpoll.uring.kernel.Sqe;
import dev.ringpoll.uring.ring.Ring;

/** {@link BufferPolicy#REGISTERED}. It uses {@code READ_FIXED}, since {@code RECV} takes a fixed buffer only from 7.2. */
final class RegisteredReceiver extends OneShotReceiver {
    /**
     * The size of buffer to ask for, which follows the recent reads. It belongs to the ring while the operation is in
     * flight, and otherwise to the reader.
     */
    private int expectedBytes = RegisteredBuffers.SMALLEST_BYTES;

    RegisteredReceiver(UringEndpoint endpoint) {
        super(endpoint);
    }

    @Override
    protected boolean prepare(Ring ring, Sqe sqe) {
        Buffer registered =
                ring.buffers.acquire(Math.min(Math.min(expectedBytes, wantedBytes), ring.buffers.bufferBytes));
        if (registered == null) {
            return false;
        }
        buffer = registered;
        ring.processor.count(UringCounter.REGISTERED_RECEIVES, 1);
        ring.fill(
                sqe,
                IORING_OP_READ_FIXED,
                endpoint,
                registered.address(),
                Math.min(wantedBytes, registered.capacity()));
        sqe.setBufferIndex(ring.buffers.slotOf(registered.address()));
        return true;
    }

    /** A read that fills its buffer was probably cut short, and one that fills under a quarter wastes locked memory. */
    @Override
    void received(int bytes) {
        if (bytes >= expectedBytes) {
            expectedBytes = Math.min(Integer.highestOneBit(bytes), Span.MAX_SYSCALL_BYTES / 2) * 2;
        } else if (bytes < expectedBytes / 4) {
            expectedBytes = Math.max(expectedBytes / 2, RegisteredBuffers.SMALLEST_BYTES);
        }
    }
}
