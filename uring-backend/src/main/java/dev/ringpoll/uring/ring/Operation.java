package dev.ringpoll.uring.ring;

import dev.ringpoll.jdk.FullHeap;
import dev.ringpoll.thread.Parking;
import dev.ringpoll.uring.UringCounter;
import dev.ringpoll.uring.kernel.Sqe;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One io_uring operation, from its SQE to its last CQE. It can be reused once it has ended. Its states, and who owns
 * what in each:
 *
 * <pre>
 * idle       Its owner, the thread in a call, has the operation and its memory. It starts one with {@link #submit}.
 * in flight  The ring has both. It is in the processor's posts, the pending list, the submission queue or the kernel.
 *            Only the ring's holder ends this, with {@link #finish}, on the operation's own last completion.
 * </pre>
 *
 * A cancel is not guaranteed to work. Its result says nothing about the memory, and the operation may still succeed, so
 * the owner waits for the end and keeps whatever came. Operations also end in a cancel that nobody asked for, when the
 * carrier that submitted them exits or a worker thread cannot be started. Owners then make a plain system call, or arm
 * a new operation if that needs no worker. When a deferred ring is replaced, its operations stay in flight and are
 * prepared again.
 */
public abstract class Operation {
    /** The owner's store publishes the operation's fields; the ring's publishes {@code result}. */
    private volatile boolean inFlight;

    /** Set before the cancel is routed, so that the ring sees it even if the cancel overtakes the operation. */
    private volatile boolean cancelWanted;

    /** A thread in {@link #awaitEnd}. It is set before that reads {@code inFlight}, and read after that is cleared. */
    private volatile @Nullable Thread endWaiter;

    /** Whether {@code endWaiter} is to run ahead of others. Published by {@code endWaiter}. */
    private boolean endWaiterFirst;

    /** Written only by the owner, like the next field. */
    private @Nullable Ring ring;

    /** Where the next start goes, if not to the caller's own ring. */
    private @Nullable Ring destination;

    public int result;

    /** The SQE's {@code user_data}. Accessed only by the ring's holder, like the fields below. */
    long userData;

    /** Which of the ring's carriers submitted it. */
    int epoch;

    boolean cancelQueued;
    /** Whether it was ever left in a ring that was abandoned. The owner may read it once the operation has ended. */
    public boolean wasAbandoned;

    @Nullable
    Operation nextPending;

    /** Writes the entry, on the ring's processor. False ends the operation with ENOBUFS. */
    protected abstract boolean prepare(Ring ring, Sqe sqe);

    /**
     * Takes a completion, on the ring's processor. The last one is followed by {@link #finish}. If it throws {@link
     * OutOfMemoryError} it is called again, so it must allocate before it changes anything.
     */
    protected void onCompletion(Ring ring, int result, int flags) {}

    /** Called if the operation never reached the kernel. Followed by {@link #finish}. */
    protected void onRefused(Ring ring, int error) {}

    /** Called on the ring's processor after the end; the owner may already be reusing the operation. */
    protected void onFinished() {}

    /** Called if the ring is closing with this operation still in it. */
    protected void onRingClosed() {}

    public final boolean isInFlight() {
        return inFlight;
    }

    final boolean isCancelWanted() {
        return cancelWanted;
    }

    /** The ring of the latest start. */
    public final Ring ring() {
        return Objects.requireNonNull(ring);
    }

    /** Starts the operation on the caller's own ring, or on any if it has none. */
    public final void submit(Rings rings) {
        Ring target = destination;
        destination = null;
        Ring own = target == null || target.processor.index() == rings.processors.currentIndex() ? rings.enter() : null;
        if (own == null) {
            submitFromOutside(target != null ? target : rings.forExternalThread());
            return;
        }
        try {
            submitHolding(own);
        } finally {
            own.processor.exit();
        }
    }

    public final void submitHolding(Ring held) {
        begin(held);
        held.start(this);
    }

    final void submitFromOutside(Ring target) {
        begin(target);
        post(target, true);
    }

    /**
     * Makes the next start go to another ring. If the operation is in flight, it ends on the old one, which wakes its
     * owner there once more.
     */
    public final void moveTo(Ring target, Rings rings) {
        destination = target;
        if (ring != target) {
            cancel(rings);
        }
    }

    /** Asks the ring that holds the operation to end it. Called by the owner. */
    public final void cancel(Rings rings) {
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
            } catch (OutOfMemoryError _) {
                // Post the cancel instead: a posted task is retried until the heap has room.
            } finally {
                own.processor.exit();
            }
        }
        rings.processors.count(UringCounter.CROSS_RING_CANCELS, 1);
        post(holder, false);
    }

    /** Like {@link #cancel}, for the ring's holder, which knows that the operation is in flight. */
    public final void cancelHolding(Ring held) {
        if (!cancelWanted) {
            cancelWanted = true;
            try {
                held.cancel(this);
            } catch (OutOfMemoryError _) {
                // Post the cancel instead: a posted task is retried until the heap has room.
                post(held, false);
            }
        }
    }

    /** Cancels the operation and waits for its end, however many threads are runnable. */
    public final void end(Rings rings, Object blocker) {
        cancel(rings);
        awaitEndFirst(blocker);
    }

    /**
     * Like {@link #awaitEnd}, for an operation that ends at the next poll: the processor ends its pass early, and the
     * caller is woken ahead of other threads.
     */
    final void awaitEndFirst(Object blocker) {
        if (inFlight) {
            ring().processor.endPassEarly();
            endWaiterFirst = true;
            awaitEnd(blocker);
            endWaiterFirst = false;
        }
    }

    /** Waits for the end, whatever happens. */
    final void awaitEnd(Object blocker) {
        if (inFlight) {
            boolean interrupted = false;
            endWaiter = Thread.currentThread();
            while (inFlight) {
                interrupted |= Parking.parkUninterruptibly(blocker);
            }
            endWaiter = null;
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    final void finish(Ring held, int lastResult) {
        result = lastResult;
        inFlight = false;
        Thread waiter = endWaiter;
        if (waiter != null && endWaiterFirst) {
            held.processor.unparkFirst(waiter);
        } else if (waiter != null) {
            LockSupport.unpark(waiter);
        }
        onFinished();
    }

    /** Starts or cancels the operation from off its ring. Neither may fail, or it would be in flight for ever. */
    private void post(Ring target, boolean start) {
        while (true) {
            try {
                target.processor.post(start ? () -> target.start(this) : () -> target.cancel(this));
                return;
            } catch (OutOfMemoryError _) {
                FullHeap.pause();
            }
        }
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
