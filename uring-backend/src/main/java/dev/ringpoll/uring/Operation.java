package dev.ringpoll.uring;

import static dev.ringpoll.linux.Abi.ECANCELED;
import static dev.ringpoll.linux.Abi.EFAULT;
import static dev.ringpoll.linux.Abi.EINTR;
import static dev.ringpoll.linux.Abi.ENOBUFS;
import static dev.ringpoll.linux.Abi.ENOMEM;

import dev.ringpoll.Counter;
import dev.ringpoll.spi.Parking;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A request to a ring, reusable once it has ended. This is the story of who owns what:
 *
 * <pre>
 * idle       Its owner, the thread in a call, has the operation and its memory. It starts one with {@link #submit}.
 * in flight  The ring has both: waiting in the processor's posts, the backlog, the submission queue or the kernel.
 *            Only the ring's holder ends this, with {@link #finish}, on the request's own last completion.
 * </pre>
 *
 * A cancel only asks. Its result says nothing about the memory, and the request may still succeed, so the owner waits
 * for the end and keeps whatever came. Requests also end in a cancel that nobody asked for, when the carrier that
 * submitted them exits or a worker thread cannot be started. Owners then make a plain system call, or arm a new request
 * if that needs no worker.
 */
abstract class Operation {
    /** The owner's store publishes the request's fields; the ring's publishes {@code result}. */
    private volatile boolean inFlight;

    /** Set before the cancel is routed, so that the ring sees it even if the cancel overtakes the request. */
    private volatile boolean cancelWanted;

    /** A thread in {@link #awaitEnd}. It is set before that reads {@code inFlight}, and read after that is cleared. */
    private volatile @Nullable Thread endWaiter;

    /** The owner's. */
    private @Nullable Ring ring;

    int result;

    /** The ring's: the request's name in the kernel, and which of the ring's carriers submitted it. */
    long userData;

    int epoch;

    /** Writes the entry, on the ring's processor. False ends the operation with ENOBUFS. */
    abstract boolean prepare(Ring ring, long sqe);

    /** Takes a completion, on the ring's processor. The last one is followed by {@link #finish}. */
    void onCompletion(Ring ring, int result, int flags) {}

    /** Called on the ring's processor after the end; the owner may already be reusing the operation. */
    void onFinished() {}

    /** The ring is closing with this request still in it. */
    void abandon() {}

    final boolean isInFlight() {
        return inFlight;
    }

    final boolean isCancelWanted() {
        return cancelWanted;
    }

    /** The ring of the latest start. */
    final Ring ring() {
        return Objects.requireNonNull(ring);
    }

    /** Starts the request on the caller's own ring, or on any if it has none. */
    final void submit(Rings rings) {
        Ring own = rings.enter();
        if (own == null) {
            submitFromOutside(rings.forOutsider());
            return;
        }
        try {
            submitHolding(own);
        } finally {
            own.processor.exit();
        }
    }

    final void submitHolding(Ring held) {
        begin(held);
        held.start(this);
    }

    final void submitFromOutside(Ring target) {
        begin(target);
        target.processor.post(() -> target.start(this));
    }

    /** Asks the ring that holds the request to end it. Called by the owner. */
    final void cancel(Rings rings) {
        if (!inFlight || cancelWanted) {
            return;
        }
        cancelWanted = true;
        Ring holder = ring();
        Ring own = rings.enter();
        if (own != null) {
            try {
                if (own == holder) {
                    holder.cancel(this);
                    return;
                }
            } finally {
                own.processor.exit();
            }
        }
        rings.processors.count(Counter.CROSS_RING_CANCELS, 1);
        holder.processor.post(() -> holder.cancel(this));
    }

    /** The same for the ring's holder, which knows that the request is in flight. */
    final void cancelHolding(Ring held) {
        if (!cancelWanted) {
            cancelWanted = true;
            held.cancel(this);
        }
    }

    /** Waits for the end, whatever happens. */
    final void awaitEnd(Object blocker) {
        if (inFlight) {
            endWaiter = Thread.currentThread();
            Parking.until(blocker, () -> !inFlight);
            endWaiter = null;
        }
    }

    final void finish(int lastResult) {
        result = lastResult;
        inFlight = false;
        onFinished();
        Thread waiter = endWaiter;
        if (waiter != null) {
            LockSupport.unpark(waiter);
        }
    }

    /** Whether a result only says that the request was stopped before it did anything. */
    static boolean isStop(int result) {
        return result == -ECANCELED || result == -EINTR;
    }

    /** Whether a result may speak of the ring or its carrier. A plain system call then gets the descriptor's own answer. */
    static boolean wasNotTried(int result) {
        return isStop(result) || result == -ENOMEM || result == -ENOBUFS || result == -EFAULT;
    }

    private void begin(Ring target) {
        assert !inFlight;
        if (ring != target) {
            ring = target;
        }
        if (cancelWanted) {
            cancelWanted = false;
        }
        inFlight = true;
    }
}
