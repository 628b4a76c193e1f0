package dev.ringpoll.spi;

import static dev.ringpoll.linux.Abi.EAGAIN;
import static dev.ringpoll.linux.Abi.SOCK_CLOEXEC;
import static dev.ringpoll.linux.Abi.SOCK_NONBLOCK;
import static dev.ringpoll.linux.Abi.SYS_accept4;

import dev.ringpoll.linux.Syscalls;
import java.io.IOException;

/**
 * A backend's part of one socket or pipe. As it stands this class is Go's loop: try the system call, and wait for
 * readiness on EAGAIN. A backend says how readiness is reported, and overrides what it can do better.
 *
 * <p>Core holds the lock of the side concerned around each call. Results are counts or negated errnos; an exception
 * means that a wait was cut short.
 */
public abstract class Endpoint {
    /**
     * The largest write that waits to be sent beside others. A larger one costs so much that this would save nothing.
     */
    public static final int SMALL_WRITE_BYTES = 4 << 10;

    protected final Descriptor descriptor;

    /**
     * Receives the result of {@link #writeInBatch}, on the same processor. The result is 0 if the send was not tried.
     */
    public interface WriteListener {
        void written(Processor held, int result);
    }

    protected Endpoint(Descriptor descriptor) {
        this.descriptor = descriptor;
    }

    /** Makes sure that {@link Side#signalReady} is called once the side, which just gave EAGAIN, is ready. */
    protected abstract void watch(Side side) throws IOException;

    /**
     * Returns once the kernel holds nothing of this endpoint's and no event can reach it. The descriptor is closed
     * next. A call may still be parked in {@link Side#await}, which will throw, or in {@link
     * Side#awaitUninterruptibly}.
     */
    public abstract void detach();

    /**
     * Starts what {@link #detach} will wait for, so that many endpoints can share the wait. The same holds of calls.
     */
    public void prepareDetach() {}

    /** From now on, events should reach this processor, where the reader is to run. Called with its side begun. */
    public void moveTo(int processor) {}

    /** Waits for at least one byte, or for the end of the stream, which is 0. The span is not empty. */
    public int read(Span into) throws IOException {
        return readWhenReady(into);
    }

    /**
     * Takes what has arrived, wherever it is by now: -EAGAIN if nothing has. A backend that reads ahead overrides it.
     */
    public int readWithoutWaiting(Span into) {
        return descriptor.tryRead(into);
    }

    /** Tells of a read from the kernel that had this much room. After a result of 0 or less, no read is skipped. */
    public void noteRead(int result, int room) {}

    /**
     * Whether the next read may wait first: the last one left nothing, so whatever has come since makes the side ready.
     * Asked once for each read.
     */
    public boolean maySkipRead() {
        return false;
    }

    /** Offers bytes to the kernel once, without waiting for room: -EAGAIN if there is none. */
    public int write(Span from) {
        return descriptor.tryWrite(from);
    }

    /**
     * Like {@link #write} with no call under way, for a backend that gains from sending a batch together. It is called
     * at the end of a pass, and the span stays valid until the listener is told.
     *
     * @param batch how many sockets have bytes to send
     * @return false if it did nothing, and the caller should make a plain call
     */
    public boolean writeInBatch(Processor held, int batch, Span from, WriteListener listener) {
        return false;
    }

    /** Waits for a connection, and returns its non-blocking descriptor. */
    public int accept(long peerAddress, long peerLength) throws IOException {
        Side side = descriptor.in();
        while (true) {
            side.clearReady();
            int result = descriptor.counted(Syscalls.call(
                    SYS_accept4, descriptor.fd(), peerAddress, peerLength, SOCK_NONBLOCK | SOCK_CLOEXEC, 0, 0));
            if (result != -EAGAIN) {
                return result;
            }
            awaitReady(side);
        }
    }

    /** Bytes taken from the kernel and not yet read. Called from any thread, with no lock. */
    public int bufferedBytes() {
        return 0;
    }

    public final int readWhenReady(Span into) throws IOException {
        Side side = descriptor.in();
        while (true) {
            side.clearReady();
            int result = descriptor.tryRead(into);
            if (result != -EAGAIN) {
                return result;
            }
            awaitReady(side);
        }
    }

    /** Has {@link Side#signalReady} called when the side is ready, without waiting for that. */
    public final void notifyWhenReady(Side side) throws IOException {
        watch(side);
    }

    /** Go's {@code netpollblock}. The readiness may be stale, so the caller must expect EAGAIN again. */
    public final void awaitReady(Side side) throws IOException {
        watch(side);
        side.awaitReady();
    }
}
