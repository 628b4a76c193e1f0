package dev.ringpoll;

import static dev.ringpoll.linux.Abi.EINTR;

import dev.ringpoll.scheduler.Scheduler;
import dev.ringpoll.spi.Descriptor;
import dev.ringpoll.spi.Failures;
import dev.ringpoll.spi.Side;
import dev.ringpoll.spi.Span;
import java.io.IOException;
import java.lang.ref.Cleaner;
import java.nio.channels.ClosedChannelException;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** What stands behind an {@link FD} of any kind: its sides, and the order in which it closes. */
abstract class Handle {
    final Handles handles;
    final Scheduler scheduler;
    final Descriptor descriptor;
    final Side in;
    final Side out;

    private final Lifetime lifetime = new Lifetime();
    /** Makes a second closer wait for the first, and guards {@code released}. */
    private final ReentrantLock closing = new ReentrantLock();

    private boolean released;

    /** Set before the owner is shared. A closer that misses it leaves only an entry for the collector. */
    private volatile Cleaner.@Nullable Cleanable cleanable;

    /** The JDK's sockets let a platform thread's calls go on through an interrupt. Set before the handle is shared. */
    boolean platformThreadsIgnoreInterrupts;

    Handle(Handles handles, Descriptor descriptor) {
        this.handles = handles;
        this.scheduler = handles.scheduler;
        this.descriptor = descriptor;
        this.in = descriptor.in();
        this.out = descriptor.out();
    }

    /** Called with {@link #in} begun. Returns as {@link FD#read} does. */
    abstract int read(Span into) throws IOException;

    /** Called with {@link #out} begun. Writes the whole span. */
    abstract void write(Span from) throws IOException;

    /** The same for several buffers, of which as many as possible share a system call. */
    abstract void write(Gather from) throws IOException;

    /** Gives up the descriptor, which no call uses any more. Returns 0 or a negated errno. */
    abstract long release();

    int available() throws IOException {
        throw unsupported("available");
    }

    /** Whether {@link #close} may wait for a peer. */
    boolean mayLinger() {
        return false;
    }

    final Side beginIn(String operation) throws IOException {
        scheduler.checkpoint();
        in.begin(operation, mayBeInterrupted());
        return in;
    }

    final Side beginOut(String operation) throws IOException {
        scheduler.checkpoint();
        out.begin(operation, mayBeInterrupted());
        return out;
    }

    /** Notes a write's progress. A fast reader can keep a long write from ever parking, so it also looks up here. */
    final void wrote(int count, long remaining) throws IOException {
        out.wrote(count);
        if (remaining > 0) {
            out.checkStillWanted();
            scheduler.checkpoint();
        }
    }

    /** Keeps the descriptor's number valid until {@link #unpin}, for a call that takes neither side. */
    final int pin(String operation) throws ClosedChannelException {
        if (!lifetime.tryAcquire()) {
            throw Failures.closed(operation, descriptor, 0);
        }
        return descriptor.fd();
    }

    final void unpin() {
        lifetime.release();
    }

    final boolean isOpen() {
        return lifetime.isOpen();
    }

    final void requireOpen(String operation) throws ClosedChannelException {
        if (!isOpen()) {
            throw Failures.closed(operation, descriptor, 0);
        }
    }

    final long check(String operation, long result) throws IOException {
        if (result < 0) {
            throw Failures.ofErrno(operation, descriptor, 0, result);
        }
        return result;
    }

    final UnsupportedOperationException unsupported(String operation) {
        return new UnsupportedOperationException(descriptor + " does not support " + operation);
    }

    /** The first half of {@link #close}: fails the calls under way without waiting for them. */
    final void stopCalls() {
        lifetime.close();
        in.close();
        out.close();
    }

    final void close() throws IOException {
        stopCalls();
        closing.lock();
        try {
            if (released) {
                return;
            }
            released = true;
            in.awaitClosed();
            out.awaitClosed();
            lifetime.awaitIdle();
            long result = release();
            handles.forget(this);
            Cleaner.Cleanable registration = cleanable;
            if (registration != null) {
                registration.clean();
            }
            check("close", result == -EINTR ? 0 : result);
        } finally {
            closing.unlock();
        }
    }

    /**
     * Closes this handle once the collector finds that nothing refers to its owner. The handle must not refer to it, and
     * each of the owner's methods must keep it reachable to its end.
     */
    final void closeWhenUnreachable(Object owner) {
        cleanable = Handles.CLEANER.register(owner, () -> {
            if (isOpen()) {
                closeDropped();
            }
        });
    }

    /** Runs on the one thread that cleans up for the whole JVM, so it should not wait. */
    void closeDropped() {
        try {
            close();
        } catch (IOException _) {
            // The descriptor is released all the same, and there is nobody to tell.
        }
    }

    private boolean mayBeInterrupted() {
        return !platformThreadsIgnoreInterrupts || Thread.currentThread().isVirtual();
    }
}
