package dev.ringpoll.uring.policy;

import static dev.ringpoll.linux.Abi.MSG_DONTWAIT;
import static dev.ringpoll.linux.Abi.MSG_NOSIGNAL;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_CQE_F_MORE;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_CQE_F_NOTIF;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_OP_SEND_ZC;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_RECVSEND_FIXED_BUF;

import dev.ringpoll.pool.Buffer;
import dev.ringpoll.spi.Span;
import dev.ringpoll.uring.UringCounter;
import dev.ringpoll.uring.WritePath;
import dev.ringpoll.uring.kernel.Sqe;
import dev.ringpoll.uring.ring.Operation;
import dev.ringpoll.uring.ring.Ring;
import dev.ringpoll.uring.ring.SendBatch;

/**
 * {@link WritePath#ZERO_COPY}. The kernel keeps the pages until the peer acknowledges them, long after the write must
 * have returned its buffer, so the bytes go from a pool buffer: our copy takes the place of the kernel's.
 */
final class ZeroCopySender implements Sender {
    static final Sender INSTANCE = new ZeroCopySender();

    private ZeroCopySender() {}

    @Override
    public int write(UringEndpoint endpoint, Span from) {
        Ring ring = from.isRevocable() ? null : endpoint.rings.enter();
        if (ring == null) {
            return endpoint.writePlainly(from);
        }
        Send send = null;
        try {
            int length = Math.min(from.remaining(), SendBatch.MAX_STAGED_BYTES);
            Buffer buffer = ring.buffers.acquireRegistered(length);
            if (buffer == null) {
                buffer = endpoint.descriptor().buffers().tryBorrow(ring.processor, length);
            }
            if (buffer != null) {
                from.copyTo(buffer.address(), length, endpoint.rings.processors);
                send = new Send(endpoint, buffer, length);
                endpoint.beginSend(ring, length);
                send.submitHolding(ring);
            }
        } finally {
            ring.processor.exit();
        }
        if (send == null) {
            endpoint.descriptor().buffers().countFallback();
            return endpoint.writePlainly(from);
        }
        return endpoint.awaitSend(from);
    }

    /** Completes twice: with the count, and when the kernel lets go of the buffer. */
    private static final class Send extends Operation {
        private final UringEndpoint endpoint;
        private final Buffer buffer;
        private final int length;

        Send(UringEndpoint endpoint, Buffer buffer, int length) {
            this.endpoint = endpoint;
            this.buffer = buffer;
            this.length = length;
        }

        @Override
        protected boolean prepare(Ring ring, Sqe sqe) {
            ring.fill(sqe, IORING_OP_SEND_ZC, endpoint, buffer.address(), length);
            sqe.setOperationFlags(MSG_DONTWAIT | MSG_NOSIGNAL);
            int slot = ring.buffers.slotOf(buffer.address());
            if (slot >= 0) {
                sqe.setModifiers(IORING_RECVSEND_FIXED_BUF);
                sqe.setBufferIndex(slot);
                ring.processor.count(UringCounter.REGISTERED_TRANSFERS, 1);
            }
            ring.processor.count(UringCounter.RING_SENDS, 1);
            ring.processor.count(UringCounter.ZERO_COPY_SENDS, 1);
            return true;
        }

        @Override
        protected void onCompletion(Ring ring, int result, int flags) {
            if ((flags & IORING_CQE_F_NOTIF) == 0) {
                endpoint.endSend(result);
            }
            if ((flags & IORING_CQE_F_MORE) == 0) {
                buffer.release();
            }
        }

        @Override
        protected void onRefused(Ring ring, int error) {
            onCompletion(ring, error, 0);
        }

        /** The pool is about to be unmapped, not reused, and the kernel has its own references to the pages. */
        @Override
        protected void onRingClosed() {
            buffer.release();
        }
    }
}
