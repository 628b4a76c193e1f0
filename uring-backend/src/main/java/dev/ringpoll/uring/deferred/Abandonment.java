package dev.ringpoll.uring.deferred;

import static dev.ringpoll.linux.Abi.MSG_DONTWAIT;
import static dev.ringpoll.linux.Abi.RWF_NOWAIT;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_OP_ASYNC_CANCEL;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_OP_NOP;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_OP_POLL_ADD;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_OP_READ;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_OP_RECV;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_OP_SEND;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_RECV_MULTISHOT;

import dev.ringpoll.uring.kernel.Queues;
import dev.ringpoll.uring.kernel.Sqe;
import dev.ringpoll.uring.ring.Settings;

/**
 * What may be put on a deferred ring, and why abandoning such a ring then loses no byte.
 *
 * <p>A rescue takes the ring's completions, withdraws its provided buffers, and closes it. Bytes are lost if an
 * operation moves any after that last look at the completions. In Linux 6.1, 6.12 and 7.3 an operation that waits can
 * run in these places:
 *
 * <ol>
 *   <li><b>The issuer's {@code io_uring_enter}.</b> Only the processor's holder enters the ring, or has its {@link
 *       Issuer} do so. The call leaves every completion where another thread can take it, those that overflowed included
 *       ({@link Queues#enter}).
 *   <li><b>A worker thread.</b> {@code io_queue_async} passes an operation to one if it cannot arm a poll: after 128
 *       wake-ups that found nothing, which a peer causes with urgent data, or when an atomic allocation fails. The worker
 *       makes a blocking call, whatever the issuer does. So a single receive never goes on a deferred ring. An operation
 *       that may not wait fails before that point, and a poll arms itself and moves no data. For a multishot receive the
 *       worker only arms the poll again ({@code io_wq_submit_work}). Linux 6.1 lacks that rule, but it is older than the
 *       byte limit without which we make no multishot receive ({@code KernelFeatures.hasSafeMultishotReceive}).
 *   <li><b>The issuer's exit.</b> {@code do_exit} may run the ring's deferred work, and does so before it marks the thread
 *       as exiting ({@code io_uring_try_cancel_requests}). So the issuer lives until the buffers have been withdrawn
 *       ({@link DeferredPoller#isBoundTo}).
 *   <li><b>Teardown.</b> {@code io_ring_exit_work} hands the deferred work to the issuer as ordinary task work, or to a
 *       kernel thread if the issuer has ended. Recent kernels cancel it there, but we do not rely on that: teardown
 *       begins only after the withdrawal.
 * </ol>
 *
 * <p>A receive picks its buffer before it touches its socket. After the withdrawal it therefore ends in {@code ENOBUFS},
 * wherever it runs, and leaves both the bytes and a pending error in the socket. The withdrawal is exact because, by the
 * first three points, nothing has picked a buffer since the last look.
 */
public final class Abandonment {
    private Abandonment() {}

    /** Whether the argument above covers the entry that was just written. {@link Settings} keeps all others away. */
    public static boolean isSafeFor(Sqe entry) {
        return switch (entry.opcode()) {
            case IORING_OP_NOP, IORING_OP_POLL_ADD, IORING_OP_ASYNC_CANCEL -> true;
            case IORING_OP_SEND -> entry.hasOperationFlag(MSG_DONTWAIT);
            case IORING_OP_READ -> entry.hasOperationFlag(RWF_NOWAIT);
            // The kernel refuses a multishot receive that does not pick a provided buffer.
            case IORING_OP_RECV -> entry.hasModifier(IORING_RECV_MULTISHOT);
            default -> false;
        };
    }
}
