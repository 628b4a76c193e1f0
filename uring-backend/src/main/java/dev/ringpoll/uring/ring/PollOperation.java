package dev.ringpoll.uring.ring;

import static dev.ringpoll.uring.kernel.UringAbi.IORING_CQE_F_MORE;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_OP_POLL_ADD;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_POLL_ADD_MULTI;

import dev.ringpoll.spi.Side;
import dev.ringpoll.uring.kernel.Results;
import dev.ringpoll.uring.kernel.Sqe;
import java.io.IOException;

/** Reports a side's readiness. It holds no memory, so it stays armed when the call that wanted it gives up. */
public final class PollOperation extends Operation {
    private final RingEndpoint endpoint;
    private final Side side;
    private final int events;

    /** Belongs to the ring while the operation is in flight, and otherwise to the caller. */
    private boolean multishot;

    /** Accessed only by the thread that arms the poll. */
    private boolean hungUp;

    public PollOperation(RingEndpoint endpoint, Side side, int events) {
        this.endpoint = endpoint;
        this.side = side;
        this.events = events;
    }

    /** Arms the poll unless it is armed. If the last one failed, throws instead, or the caller would spin. */
    public void arm(boolean staysArmed) throws IOException {
        if (isInFlight()) {
            return;
        }
        int last = result;
        result = 0;
        if (last < 0 && !Results.wasCancelled(last)) {
            throw side.failure(last);
        }
        // A ring reports a hang-up to every poll, so each new one would end at once. A multishot poll reports it only
        // once.
        hungUp |= last > 0 && (last & events) == 0;
        multishot = staysArmed || hungUp;
        submit(endpoint.rings);
    }

    @Override
    protected boolean prepare(Ring ring, Sqe sqe) {
        ring.fill(sqe, IORING_OP_POLL_ADD, endpoint, 0, multishot ? IORING_POLL_ADD_MULTI : 0);
        sqe.setOperationFlags(events);
        return true;
    }

    @Override
    protected void onCompletion(Ring ring, int result, int flags) {
        if ((flags & IORING_CQE_F_MORE) != 0) {
            side.signalReady();
        }
    }

    /**
     * Signals whatever the result was, because a caller that saw it in flight a moment ago must try again, and arm
     * another.
     */
    @Override
    protected void onFinished() {
        side.signalReady();
    }
}
