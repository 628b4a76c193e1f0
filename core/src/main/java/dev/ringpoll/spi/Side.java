package dev.ringpoll.spi;

import dev.ringpoll.jdk.Fields;
import dev.ringpoll.thread.Parking;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One direction of a descriptor: the lock that admits one call at a time, that call's buffer, and the place where it
 * parks. It is half of Go's {@code pollDesc} and half of its {@code fdMutex}. A call waits with {@code while
 * (!condition) side.await();}, and whoever makes the condition true then calls {@link #wake}.
 *
 * <pre>
 * LOCKED  A call is under way.
 * PARKED  That call waits. It looks at CLOSED before it uses the descriptor again, so a closer need not wait for it.
 * WOKEN   Set by any thread, and cleared by the call before it looks at its condition again.
 * READY   The poller has reported readiness since the call last tried its system call.
 * QUEUED  Threads wait in the {@link CallQueue}.
 * CLOSED  Set for good.
 * </pre>
 *
 * All are bits of one word, and every change is an atomic read-modify-write. So of a waker and a call that parks, the
 * later one sees the other's bit and all that it wrote before.
 */
public final class Side {
    private static final int LOCKED = 1;
    private static final int PARKED = 1 << 1;
    private static final int WOKEN = 1 << 2;
    private static final int READY = 1 << 3;
    private static final int QUEUED = 1 << 4;
    private static final int CLOSED = 1 << 5;

    private static final VarHandle STATE = Fields.handle(MethodHandles.lookup(), "state", int.class);

    private final Descriptor descriptor;
    private final Span span = new Span();
    private volatile int state;

    /** Made on first use, under this object's monitor. */
    private volatile @Nullable Deadline deadline;

    private volatile @Nullable Runnable onReady;
    /** Made on first use. Guarded by this object's monitor. */
    private @Nullable CallQueue queue;

    /** Published by PARKED. A waker that is late finds null or the next call's thread, which does no harm. */
    private @Nullable Thread waiter;

    /** This and the fields below are guarded by LOCKED. */
    private String operation = "";

    private long bytesWritten;
    private boolean interruptible;
    /** An interrupt that an uninterruptible wait cleared in order to park, and that {@link #end} puts back. */
    private boolean interruptDeferred;

    Side(Descriptor descriptor) {
        this.descriptor = descriptor;
    }

    /**
     * Starts a call, after those ahead of it. Waiting in the queue needs no deadline of its own: the call ahead has the
     * same one.
     */
    @SuppressWarnings("ReferenceEquality") // Names are literals.
    public void begin(String name, boolean mayBeInterrupted) throws IOException {
        if ((mayBeInterrupted && Thread.currentThread().isInterrupted()) || !tryLock()) {
            lockInTurn(name, mayBeInterrupted);
        }
        if (operation != name) {
            operation = name;
        }
        interruptible = mayBeInterrupted;
        bytesWritten = 0;
        if (deadline != null) {
            endIfPastDeadline();
        }
    }

    /** Throws what {@link #begin} would, for a call that does not wait in the queue. */
    public void checkMayBegin(String name) throws IOException {
        failIfStopped(name, 0, Thread.currentThread().isInterrupted());
        if (isPastDeadline()) {
            throw Failures.timedOut(name, descriptor, 0);
        }
    }

    public Descriptor descriptor() {
        return descriptor;
    }

    /** The buffer of the call under way. */
    public Span span() {
        return span;
    }

    public void end() {
        span.clear();
        // The thread's task may be all that refers to the FD, which the collector could then never close.
        waiter = null;
        boolean interrupt = interruptDeferred;
        interruptDeferred = false;
        if (((int) STATE.getAndAdd(this, -LOCKED) & QUEUED) != 0) {
            wakeQueue();
        }
        if (interrupt) {
            Thread.currentThread().interrupt();
        }
    }

    /** Whether the call under way has come to a wait. */
    public boolean hasWaited() {
        return waiter != null;
    }

    /** Notes progress, which a failure of this call will report. */
    public void wrote(int bytes) {
        bytesWritten += bytes;
    }

    /**
     * Parks until woken, or not at all; the caller looks at its condition again.
     *
     * @throws IOException if the descriptor is closed, the thread interrupted or the deadline past
     */
    public void await() throws IOException {
        int _ = awaitAndClear(WOKEN);
    }

    /** Waits for {@link #signalReady}, and takes the signal. */
    void awaitReady() throws IOException {
        boolean ready = isReady();
        while (!ready) {
            ready = (awaitAndClear(WOKEN | READY) & READY) != 0;
        }
    }

    /**
     * Like {@link #await}, for something that is sure to happen soon and that the call cannot leave without. If the
     * side {@linkplain #isClosed is closed} afterwards, the descriptor's number may already have been reused.
     */
    public void awaitUninterruptibly() {
        int _ = park(WOKEN, false);
    }

    /**
     * A whole call that only waits, for a caller that finds out by itself why the wait ended. It parks once at most,
     * until the side is ready or closed, the time is up, or the thread is interrupted or unparked. It takes the
     * readiness. The caller must be the side's only user.
     *
     * @param timeoutNanos 0 for none
     * @return what is left of the timeout, and at least 1 if there is one
     */
    public long parkOnce(long timeoutNanos) {
        if (isReady() || !tryLock()) {
            clearReady();
            return timeoutNanos;
        }
        try {
            if (timeoutNanos > 0) {
                setTimeout(timeoutNanos);
            } else {
                setDeadline(Deadline.NONE);
            }
            Deadline used = deadline;
            // Taking the lock cleared WOKEN, so a signal from just before shows only as READY.
            if (isReady() || (used != null && !used.arm(descriptor.processors()))) {
                clearReady();
            } else if ((park(WOKEN | READY, true) & CLOSED) == 0) {
                descriptor.followThread(this);
            }
            return used == null || timeoutNanos == 0 ? 0 : Math.max(1, used.remainingNanos());
        } finally {
            end();
        }
    }

    /** Lets a little time pass, where no event will tell the call when to look again. Nothing cuts it short. */
    public void pause(long nanos) {
        long endNanos = System.nanoTime() + nanos;
        for (long left = nanos; left > 0; left = endNanos - System.nanoTime()) {
            interruptDeferred |= Thread.interrupted();
            LockSupport.parkNanos(this, left);
        }
    }

    /** Gives other threads a turn in the middle of a call, and then throws what {@link #await} would. */
    public void yieldTurn() throws IOException {
        tellCloser(set(PARKED));
        try {
            Thread.yield();
        } finally {
            unset(PARKED);
        }
        checkMayContinue();
    }

    /** Throws what {@link #await} would, for a call that goes on without parking. */
    public void checkMayContinue() throws IOException {
        failIfStopped();
        if (isPastDeadline()) {
            throw Failures.timedOut(operation, descriptor, bytesWritten);
        }
    }

    /**
     * The condition must have been written by a volatile store, which pairs with this load and a later call's LOCKED.
     */
    public void wake() {
        if ((state & LOCKED) != 0) {
            signal(WOKEN);
        }
    }

    /**
     * Whether it is open, has no readiness pending, and has no call that is running. A call that begins or resumes
     * later makes an atomic update first, and so sees every volatile store that came before this.
     */
    public boolean isDormant() {
        int seen = state;
        return (seen & (CLOSED | READY)) == 0 && (seen & (LOCKED | PARKED)) != LOCKED;
    }

    /** Called before a system call is tried, so that readiness that comes after the try is not lost. */
    public void clearReady() {
        if (isReady()) {
            unset(READY);
        }
    }

    public boolean isReady() {
        return (state & READY) != 0;
    }

    public void signalReady() {
        if (!isReady()) {
            signal(READY | WOKEN);
            Runnable action = onReady;
            if (action != null) {
                action.run();
            }
        }
    }

    /** Has the poller run an action, which must not throw, each time that the side becomes ready. */
    public void onReady(Runnable action) {
        onReady = action;
    }

    /** Takes what {@link Deadline#toEpochNanos} gives. */
    public void setDeadline(long epochNanos) {
        if ((epochNanos != Deadline.NONE || deadline != null) && deadline().set(epochNanos)) {
            wake();
        }
    }

    /**
     * Sets a deadline that no change of the wall clock affects. Unlike {@link #setDeadline}, it wakes no parked call.
     */
    public void setTimeout(long nanos) {
        deadline().setTimeout(nanos);
    }

    public boolean hasDeadline() {
        Deadline used = deadline;
        return used != null && used.isSet();
    }

    /** Fails the call under way at its next wait, and all later ones. */
    public void close() {
        if ((signal(CLOSED | WOKEN) & QUEUED) != 0) {
            wakeQueue();
        }
    }

    public boolean isClosed() {
        return (state & CLOSED) != 0;
    }

    /** After {@link #close}: waits until no call can use the descriptor. One that is parked may leave later. */
    public void awaitClosed() {
        if (isRunning()) {
            boolean interrupted = false;
            CallQueue.Place place = joinQueue();
            while (isRunning()) {
                interrupted |= Parking.parkUninterruptibly(this);
            }
            leaveQueue(place);
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
        Deadline used = deadline;
        if (used != null) {
            used.disarm();
        }
    }

    /** The exception for a negated errno in the call under way. */
    public IOException failure(long result) {
        return Failures.ofErrno(operation, descriptor, bytesWritten, result);
    }

    /** What a call that is parked here waits for. */
    @Override
    public String toString() {
        return (operation.isEmpty() ? "poll" : operation) + " " + descriptor;
    }

    private void endIfPastDeadline() throws IOException {
        try {
            if (isPastDeadline()) {
                throw Failures.timedOut(operation, descriptor, 0);
            }
        } catch (IOException | Error e) {
            end();
            throw e;
        }
    }

    private boolean tryLock() {
        for (int seen = state; (seen & (LOCKED | CLOSED)) == 0; seen = state) {
            if (STATE.compareAndSet(this, seen, (seen | LOCKED) & ~WOKEN)) {
                return true;
            }
        }
        return false;
    }

    private void lockInTurn(String name, boolean mayBeInterrupted) throws IOException {
        failIfStopped(name, 0, mayBeInterrupted && Thread.currentThread().isInterrupted());
        boolean interrupted = false;
        CallQueue.Place place = joinQueue();
        try {
            while (!tryLock()) {
                interrupted |= Thread.interrupted();
                failIfStopped(name, 0, mayBeInterrupted && interrupted);
                LockSupport.park(this);
                // Check before the next try, or a caller that was interrupted in the queue could still begin.
                failIfStopped(
                        name, 0, mayBeInterrupted && Thread.currentThread().isInterrupted());
            }
        } finally {
            leaveQueue(place);
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private synchronized CallQueue.Place joinQueue() {
        if (queue == null) {
            queue = new CallQueue();
        }
        CallQueue.Place place = queue.join();
        set(QUEUED);
        return place;
    }

    private synchronized void leaveQueue(CallQueue.Place place) {
        if (queue != null && queue.leave(place)) {
            unset(QUEUED);
        } else if ((state & (LOCKED | CLOSED)) == 0) {
            // This thread may have been woken to take the lock, so pass the wake-up to the next waiter.
            wakeQueue();
        }
    }

    private synchronized void wakeQueue() {
        if (queue != null) {
            queue.wake(isClosed());
        }
    }

    private int awaitAndClear(int bits) throws IOException {
        if ((state & WOKEN) == 0) {
            failIfStopped();
            Deadline used = deadline;
            if (used != null && !used.arm(descriptor.processors())) {
                throw Failures.timedOut(operation, descriptor, bytesWritten);
            }
        }
        int seen = park(bits, interruptible);
        if ((seen & CLOSED) != 0) {
            throw Failures.closed(operation, descriptor, bytesWritten);
        }
        descriptor.followThread(this);
        return seen;
    }

    /** Parks unless woken, then clears the bits. Returns the state before that. */
    private int park(int bits, boolean endsAtInterrupt) {
        waiter = Thread.currentThread();
        int seen = state;
        if ((seen & WOKEN) == 0 && STATE.compareAndSet(this, seen, seen | PARKED)) {
            try {
                tellCloser(seen);
                if (endsAtInterrupt) {
                    LockSupport.park(this);
                } else {
                    interruptDeferred |= Parking.parkUninterruptibly(this);
                }
            } catch (Error cannotUnmount) {
                unset(PARKED);
                throw cannotUnmount;
            }
        }
        return unset(PARKED | bits);
    }

    private void tellCloser(int seen) {
        if ((seen & CLOSED) != 0) {
            wakeQueue();
        }
    }

    private int signal(int bits) {
        int before = set(bits);
        if ((before & (PARKED | WOKEN)) == PARKED) {
            LockSupport.unpark(waiter);
        }
        return before;
    }

    private int set(int bits) {
        return (int) STATE.getAndBitwiseOr(this, bits);
    }

    private int unset(int bits) {
        return (int) STATE.getAndBitwiseAnd(this, ~bits);
    }

    private boolean isRunning() {
        return (state & (LOCKED | PARKED)) == LOCKED;
    }

    private Deadline deadline() {
        Deadline known = deadline;
        return known != null ? known : makeDeadline();
    }

    private synchronized Deadline makeDeadline() {
        Deadline known = deadline;
        if (known == null) {
            deadline = known = new Deadline(this);
        }
        return known;
    }

    public boolean isPastDeadline() {
        Deadline used = deadline;
        return used != null && used.hasPassed();
    }

    private void failIfStopped() throws IOException {
        failIfStopped(
                operation,
                bytesWritten,
                interruptible && (interruptDeferred || Thread.currentThread().isInterrupted()));
    }

    private void failIfStopped(String name, long written, boolean interrupted) throws IOException {
        if (isClosed()) {
            throw Failures.closed(name, descriptor, written);
        }
        if (interrupted) {
            throw Failures.interrupted(name, descriptor, written);
        }
    }
}
