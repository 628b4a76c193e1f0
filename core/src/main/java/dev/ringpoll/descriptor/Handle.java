package dev.ringpoll.descriptor;

import static dev.ringpoll.linux.Abi.EINTR;

import dev.ringpoll.jdk.Fields;
import dev.ringpoll.pool.Buffer;
import dev.ringpoll.pool.SlabAllocator;
import dev.ringpoll.scheduler.Scheduler;
import dev.ringpoll.spi.Descriptor;
import dev.ringpoll.spi.Failures;
import dev.ringpoll.spi.Side;
import dev.ringpoll.spi.Span;
import dev.ringpoll.thread.Parking;
import dev.ringpoll.thread.StackRoom;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.Cleaner;
import java.nio.channels.ClosedChannelException;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A descriptor as an FD uses it: how its calls begin, and the order in which it closes. */
public abstract class Handle extends Descriptor {
    private static final int CLOSED = Integer.MIN_VALUE;

    private static final VarHandle PINS = Fields.handle(MethodHandles.lookup(), "pins", int.class);

    final Handles handles;
    final Scheduler scheduler;

    /** The JDK's sockets let a platform thread's calls go on through an interrupt. Set before the handle is shared. */
    public boolean platformThreadsIgnoreInterrupts;

    /**
     * The calls under way that hold neither side, plus CLOSED, after which the count only falls. It is the reference
     * count in Go's {@code fdMutex}.
     */
    private volatile int pins;

    /** Written before the closer reads {@code pins}, and read after the last call lowers that. */
    private volatile @Nullable Thread closer;

    /** Guarded by this object's monitor, which makes a second closer wait for the first. */
    private boolean released;

    /**
     * Set before the owner is shared. A closer that misses it only leaves a cleaner registration for the collector to
     * remove.
     */
    private volatile Cleaner.@Nullable Cleanable cleanable;

    Handle(Handles handles, int fd, Kind kind, Object subject) {
        super(handles.scheduler, handles.buffers, fd, kind, subject);
        this.handles = handles;
        this.scheduler = handles.scheduler;
    }

    /** Called with {@link #in} begun. Returns as {@code FD.read} does. */
    public abstract int read(Span into) throws IOException;

    /** Called with {@link #out} begun. Writes the whole span. */
    public abstract void write(Span from) throws IOException;

    /** Like {@link #write(Span)} for several buffers, with as few system calls as possible. */
    public abstract void write(Gather from) throws IOException;

    /** Gives up the descriptor, which no call uses any more. Returns 0 or a negated errno. */
    abstract long release();

    public int available() throws IOException {
        throw unsupported("available");
    }

    public void flush() throws IOException {
        requireOpen("flush");
    }

    /** Whether {@link #close} may wait for a peer. */
    boolean mayWaitToClose() {
        return false;
    }

    /** Called once the descriptor is released, to throw what no call has reported. */
    void throwUnreportedFailure() throws IOException {}

    public final Side beginIn(String operation) throws IOException {
        Side side = begin(in(), operation);
        try {
            followThread(side);
        } catch (RuntimeException | Error e) {
            side.end();
            throw e;
        }
        return side;
    }

    public final Side beginOut(String operation) throws IOException {
        return begin(out(), operation);
    }

    /**
     * Runs before each call, while no lock is held. Nothing preempts a virtual thread, so it yields here now and then.
     */
    final void checkpoint() {
        StackRoom.require();
        if (scheduler.shouldYield()) {
            Thread.yield();
        }
    }

    /** The checkpoint for a call that retries without having parked. */
    final void checkpoint(Side side) throws IOException {
        if (scheduler.shouldYield()) {
            side.yieldTurn();
        } else {
            side.checkMayContinue();
        }
    }

    /**
     * Notes a write's progress. A fast reader can keep a long write from ever parking, so this is also a checkpoint.
     */
    final void wrote(int count, long remaining) throws IOException {
        out().wrote(count);
        if (remaining > 0) {
            checkpoint(out());
        }
    }

    /** Keeps the descriptor's number valid until {@link #unpin}, for a call that takes neither side. */
    final int pin(String operation) throws ClosedChannelException {
        StackRoom.require();
        return pinAfterCheckpoint(operation);
    }

    /** Like {@link #pin}, for a caller whose {@link #checkpoint()} has just found room on the stack. */
    final int pinAfterCheckpoint(String operation) throws ClosedChannelException {
        for (int seen = pins; seen >= 0; seen = pins) {
            if (PINS.compareAndSet(this, seen, seen + 1)) {
                return fd();
            }
        }
        throw Failures.closed(operation, this, 0);
    }

    final void unpin() {
        if ((int) PINS.getAndAdd(this, -1) == CLOSED + 1) {
            LockSupport.unpark(closer);
        }
    }

    public final boolean isOpen() {
        return pins >= 0;
    }

    public final void requireOpen(String operation) throws ClosedChannelException {
        if (!isOpen()) {
            throw Failures.closed(operation, this, 0);
        }
    }

    final Staging stage(int bytes, boolean direct) {
        Staging kept = direct ? null : handles.tryStage(bytes);
        return kept != null ? kept : new Staging(borrow(bytes, direct));
    }

    /** For direct I/O the buffer starts on a page, as those of at least a page do. */
    final Buffer borrow(int bytes, boolean direct) {
        int size = direct ? Math.max(bytes, SlabAllocator.ALIGNMENT_BYTES) : bytes;
        Buffer registered = direct ? handles.driver.borrowForDirectIo(size) : null;
        return registered != null ? registered : buffers().borrow(size);
    }

    final long check(String operation, long result) throws IOException {
        if (result < 0) {
            throw Failures.ofErrno(operation, this, 0, result);
        }
        return result;
    }

    public final UnsupportedOperationException unsupported(String operation) {
        return new UnsupportedOperationException(nameInErrors() + " does not support " + operation);
    }

    /** The first half of {@link #close}: fails the calls under way without waiting for them. */
    final void stopCalls() {
        int _ = (int) PINS.getAndBitwiseOr(this, CLOSED);
        in().close();
        out().close();
    }

    /** Does what it can of {@link #close} now, so that the closes of many handles wait for the backend together. */
    void prepareClose() {}

    /** Returns when no call uses the descriptor. The caller holds this object's monitor. */
    final void endCalls() {
        StackRoom.require();
        stopCalls();
        in().awaitClosed();
        out().awaitClosed();
        awaitUnpinned();
    }

    final synchronized boolean isReleased() {
        return released;
    }

    /** Can be called again after an {@link OutOfMemoryError}. */
    public final synchronized void close() throws IOException {
        if (released) {
            return;
        }
        endCalls();
        long result = release();
        released = true;
        handles.forget(this);
        Cleaner.Cleanable registration = cleanable;
        if (registration != null) {
            registration.clean();
        }
        throwUnreportedFailure();
        check("close", result == -EINTR ? 0 : result);
    }

    /**
     * Closes this handle once the collector finds that nothing refers to its owner. The handle must not refer to it,
     * and each of the owner's methods must keep it reachable to its end.
     */
    public final void closeWhenUnreachable(Object owner) {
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

    private Side begin(Side side, String operation) throws IOException {
        checkpoint();
        side.begin(
                operation,
                !platformThreadsIgnoreInterrupts || Thread.currentThread().isVirtual());
        return side;
    }

    private void awaitUnpinned() {
        boolean interrupted = false;
        closer = Thread.currentThread();
        while (pins != CLOSED) {
            interrupted |= Parking.parkUninterruptibly(this);
        }
        closer = null;
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
