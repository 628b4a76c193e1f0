package dev.ringpoll.spi;

import java.io.IOException;
import java.time.Instant;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One direction of a descriptor: the lock that admits one call at a time, the deadline, and the place where that call
 * parks. It is half of Go's {@code pollDesc} and half of its {@code fdMutex}.
 *
 * <p>A call waits with {@code while (!condition) side.await();}, and whoever makes the condition true then calls {@link
 * #wake}. The condition and the lock's state are both volatile, and each party writes its own before it reads the
 * other's, so either the call sees the condition or the waker sees the call.
 */
public final class Side {
    private final Descriptor descriptor;
    private final CallLock lock = new CallLock();
    private final Span span = new Span();
    private final Deadline deadline = new Deadline();

    /** Set for good before the first deadline is. Until then a call spares itself the cache miss on that object. */
    private volatile boolean usesDeadline;

    /** Readiness that came since the call last cleared it, perhaps before it waited. */
    private volatile boolean ready;

    private volatile boolean closed;

    /** Guarded by the lock, like all below. */
    private String operation = "";

    private long bytesWritten;
    private boolean interruptible;
    /** An interrupt that an uninterruptible wait cleared in order to park, and that {@link #end} puts back. */
    private boolean interruptDeferred;

    Side(Descriptor descriptor) {
        this.descriptor = descriptor;
    }

    /**
     * Starts a call, after those ahead of it. Waiting in line needs no deadline of its own: the call ahead has the same
     * one.
     */
    @SuppressWarnings("ReferenceEquality") // Names are literals.
    public void begin(String name, boolean mayBeInterrupted) throws IOException {
        if (!mayBeInterrupted) {
            lock.lock();
        } else {
            try {
                lock.lockInterruptibly();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw closed ? Failures.closed(name, descriptor, 0) : Failures.interrupted(name, descriptor, 0);
            }
        }
        if (operation != name) {
            operation = name;
        }
        interruptible = mayBeInterrupted;
        bytesWritten = 0;
        if (closed || isPastDeadline()) {
            lock.unlock();
            throw closed ? Failures.closed(name, descriptor, 0) : Failures.timedOut(name, descriptor, 0);
        }
    }

    /** Throws what {@link #begin} would, for a call that does not wait in line. */
    public void checkMayBegin(String name) throws IOException {
        if (closed) {
            throw Failures.closed(name, descriptor, 0);
        }
        if (Thread.currentThread().isInterrupted()) {
            throw Failures.interrupted(name, descriptor, 0);
        }
        if (isPastDeadline()) {
            throw Failures.timedOut(name, descriptor, 0);
        }
    }

    public void end() {
        span.clear();

        boolean interrupt = interruptDeferred;
        interruptDeferred = false;
        lock.unlock();
        if (interrupt) {
            Thread.currentThread().interrupt();
        }
    }

    public Span span() {
        return span;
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
        if (lock.announceWait()) {
            return;
        }
        failIfStopped();
        if (usesDeadline && !deadline.arm(descriptor.processors(), this)) {
            throw Failures.timedOut(operation, descriptor, bytesWritten);
        }
        if (!interruptible) {
            interruptDeferred |= Thread.interrupted();
        }
        LockSupport.park(this);
    }

    /** Like {@link #await}, for something that is sure to happen soon and that the call cannot leave without. */
    public void awaitRegardless() {
        if (!lock.announceWait()) {
            interruptDeferred |= Thread.interrupted();
            LockSupport.park(this);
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

    /** Throws what {@link #await} would, for a call that goes on without parking. */
    public void checkStillWanted() throws IOException {
        failIfStopped();
        if (isPastDeadline()) {
            throw Failures.timedOut(operation, descriptor, bytesWritten);
        }
    }

    public void wake() {
        lock.wakeHolder();
    }

    /** Called before a system call is tried, so that readiness that comes after the try is not lost. */
    public void clearReady() {
        if (ready) {
            ready = false;
        }
    }

    public boolean isReady() {
        return ready;
    }

    public void signalReady() {
        if (!ready) {
            ready = true;
            wake();
        }
    }

    public void setDeadline(@Nullable Instant instant) {
        if (!usesDeadline) {
            usesDeadline = true;
        }
        if (deadline.set(instant)) {
            wake();
        }
    }

    /** Sets a deadline that no change of the wall clock affects. Unlike {@link #setDeadline}, it wakes no parked call. */
    public void setTimeout(long nanos) {
        if (!usesDeadline) {
            usesDeadline = true;
        }
        deadline.setTimeout(nanos);
    }

    /** Fails the call under way at its next wait, and all later ones. */
    public void close() {
        closed = true;
        wake();
    }

    /** After {@link #close}: waits for the call under way to leave. */
    public void awaitClosed() {
        lock.lock();
        try {
            deadline.disarm();
        } finally {
            lock.unlock();
        }
    }

    /** The exception for a negated errno in the call under way. */
    public IOException failure(long result) {
        return Failures.ofErrno(operation, descriptor, bytesWritten, result);
    }

    /** What a call that is parked here waits for. */
    @Override
    public String toString() {
        return operation + " " + descriptor;
    }

    private boolean isPastDeadline() {
        return usesDeadline && deadline.hasPassed();
    }

    private void failIfStopped() throws IOException {
        if (closed) {
            throw Failures.closed(operation, descriptor, bytesWritten);
        }
        if (interruptible && (interruptDeferred || Thread.currentThread().isInterrupted())) {
            throw Failures.interrupted(operation, descriptor, bytesWritten);
        }
    }
}
