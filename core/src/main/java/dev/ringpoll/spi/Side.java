package dev.ringpoll.spi;

import java.io.IOException;
import java.time.Instant;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * One direction of a descriptor: the lock that admits one call at a time, the deadline, and the place where that call
 * parks. It is half of Go's {@code pollDesc} and half of its {@code fdMutex}.
 *
 * <p>A call waits with {@code while (!condition) side.await();}, and whoever makes the condition true then calls {@link
 * #wake}. The condition and {@code waiter} are both volatile, and each party writes its own before it reads the
 * other's, so either the call sees the condition or the waker sees the call.
 */
public final class Side {
    private final Descriptor descriptor;
    private final ReentrantLock lock = new ReentrantLock();
    private final Deadline deadline = new Deadline();
    private final Span span = new Span();

    /** The lock's holder, from its first wait to the end of its call. */
    private volatile @Nullable Thread waiter;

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
    @SuppressWarnings({"LockNotBeforeTry", "ReferenceEquality"}) // end() unlocks; names are literals.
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
        if (closed || deadline.hasPassed()) {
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
        if (deadline.hasPassed()) {
            throw Failures.timedOut(name, descriptor, 0);
        }
    }

    public void end() {
        span.clear();
        if (waiter != null) {
            waiter = null;
        }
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
        if (announce()) {
            return;
        }
        failIfStopped();
        if (!deadline.arm(descriptor.processors(), this)) {
            throw Failures.timedOut(operation, descriptor, bytesWritten);
        }
        if (!interruptible) {
            interruptDeferred |= Thread.interrupted();
        }
        LockSupport.park(this);
    }

    /** Like {@link #await}, for something that is sure to happen soon and that the call cannot leave without. */
    public void awaitRegardless() {
        if (!announce()) {
            interruptDeferred |= Thread.interrupted();
            LockSupport.park(this);
        }
    }

    /** Lets a little time pass, where no event will tell the call when to look again. */
    public void pause(long nanos) {
        interruptDeferred |= Thread.interrupted();
        LockSupport.parkNanos(this, nanos);
    }

    /** Throws what {@link #await} would, for a call that goes on without parking. */
    public void checkStillWanted() throws IOException {
        failIfStopped();
        if (deadline.hasPassed()) {
            throw Failures.timedOut(operation, descriptor, bytesWritten);
        }
    }

    public void wake() {
        Thread thread = waiter;
        if (thread != null) {
            LockSupport.unpark(thread);
        }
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
        if (deadline.set(instant)) {
            wake();
        }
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

    private boolean announce() {
        if (waiter != null) {
            return false;
        }
        waiter = Thread.currentThread();
        return true;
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
