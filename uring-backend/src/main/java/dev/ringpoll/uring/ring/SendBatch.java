package dev.ringpoll.uring.ring;

import static dev.ringpoll.linux.Abi.MSG_DONTWAIT;
import static dev.ringpoll.linux.Abi.MSG_NOSIGNAL;
import static dev.ringpoll.linux.Abi.MSG_WAITALL;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_OP_SEND;
import static dev.ringpoll.uring.kernel.UringAbi.IOSQE_CQE_SKIP_SUCCESS;

import dev.ringpoll.BackendUnavailableException;
import dev.ringpoll.linux.Memory;
import dev.ringpoll.spi.Span;
import dev.ringpoll.uring.UringCounter;
import dev.ringpoll.uring.kernel.SetupErrors;
import dev.ringpoll.uring.kernel.Sqe;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One ring's sends. A send may not wait for room, so the kernel ends it before it takes the next entry: there is nothing
 * to cancel, and its bytes need staging only until then. Only a send that fails or falls short has a completion. This
 * operation is a no-op queued behind the sends, whose completion says that the others succeeded.
 *
 * <p>Accessed only by the thread that holds the ring.
 */
public final class SendBatch extends Operation {
    static final int STAGING_BYTES = 256 << 10;
    public static final int MAX_STAGED_BYTES = 64 << 10;

    private final long staging;
    private int stagedBytes;

    /** The sockets whose sends have not completed, in order. The first has the number {@code firstNumber}. */
    private @Nullable RingEndpoint[] senders = new RingEndpoint[64];

    private int count;
    private int firstNumber;
    /** How many of them are ahead of the no-op. */
    private int covered;

    public SendBatch() throws BackendUnavailableException {
        staging = SetupErrors.check("mmap of a staging area", Memory.map(STAGING_BYTES));
    }

    /** Whether a completion is a send's. Its number stands where {@link OperationTable} has a generation. */
    static boolean isSend(long userData) {
        return (int) userData == -1;
    }

    /** Queues a send of the span's first bytes. Returns false, with nothing done, if the ring has no room for it. */
    public boolean add(Ring ring, RingEndpoint sender, Span from) {
        if (count == senders.length) {
            senders = Arrays.copyOf(senders, 2 * count);
        }
        int length = from.isStable() ? from.syscallBytes() : Math.min(from.remaining(), MAX_STAGED_BYTES);
        if (!from.isStable() && stagedBytes + length > STAGING_BYTES) {
            if (!ring.flush()) {
                return false;
            }
            stagedBytes = 0;
        }
        if (!ring.hasRoom()) {
            return false;
        }
        long address = from.isStable() ? from.address() : staging + stagedBytes;
        if (!from.isStable()) {
            from.copyTo(address, length, sender.rings.processors);
            stagedBytes += length;
        }
        Sqe sqe = ring.queues.nextEntry();
        int flags = IOSQE_CQE_SKIP_SUCCESS | ring.descriptorFlags(sender);
        // With MSG_WAITALL, a short send counts as a failure.
        sqe.fill(IORING_OP_SEND, flags, sender.fd, address, length, MSG_DONTWAIT | MSG_WAITALL | MSG_NOSIGNAL);
        sqe.setUserData((long) (firstNumber + count) << Integer.SIZE | 0xFFFF_FFFFL);
        senders[count++] = sender;
        sender.beginSend(ring, length);
        ring.commit();
        return true;
    }

    /** Called before each poll. */
    void queueNoOp(Ring ring) {
        if (needsNoOp()) {
            covered = count;
            submitHolding(ring);
        }
    }

    void failed(long userData, int result) {
        int index = (int) (userData >>> Integer.SIZE) - firstNumber;
        RingEndpoint sender = senders[index];
        senders[index] = null;
        if (sender != null) {
            sender.endSend(result);
        }
    }

    public void free() {
        Memory.unmap(staging, STAGING_BYTES);
    }

    @Override
    protected boolean prepare(Ring ring, Sqe sqe) {
        sqe.fillNoOp();
        return true;
    }

    @Override
    protected void onCompletion(Ring ring, int result, int flags) {
        if (result < 0) {
            // The no-op failed before its turn, so it says nothing about the sends. The next poll queues another.
            return;
        }
        ring.processor.count(UringCounter.RING_SENDS, covered);
        for (int i = 0; i < covered; i++) {
            RingEndpoint sender = senders[i];
            if (sender != null) {
                sender.endWholeSend();
            }
        }
        System.arraycopy(senders, covered, senders, 0, count - covered);
        Arrays.fill(senders, count - covered, count, null);
        count -= covered;
        firstNumber += covered;
        if (count == 0) {
            stagedBytes = 0;
        }
    }

    /** Whether sends wait for a no-op that is not queued yet, so that the ring must not sleep. */
    boolean needsNoOp() {
        return count > 0 && !isInFlight();
    }
}
