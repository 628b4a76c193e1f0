package dev.ringpoll.descriptor;

import static dev.ringpoll.linux.Abi.EAGAIN;
import static dev.ringpoll.linux.Abi.IPPROTO_TCP;
import static dev.ringpoll.linux.Abi.IPPROTO_UDP;
import static dev.ringpoll.linux.Abi.SOL_SOCKET;
import static dev.ringpoll.linux.Abi.SO_PROTOCOL;

import dev.ringpoll.linux.SocketOptionCalls;
import dev.ringpoll.spi.Endpoint;
import dev.ringpoll.spi.Side;
import dev.ringpoll.spi.Span;
import dev.ringpoll.thread.StackRoom;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * A descriptor that other code owns, as the JDK owns its sockets. It can wait in the runtime's poller and join its
 * groups of writes. Nothing is read ahead, and closing this handle leaves the descriptor open.
 *
 * <p>The owner admits one reader and one writer at a time, and keeps the descriptor open during their calls. It may
 * also read by itself, which can only end a later wait early.
 */
public final class Borrowed extends Handle {
    private final Object owner;
    private final Endpoint endpoint;
    private final WritePattern pattern = new WritePattern();

    /** Only a hint, so threads may race. */
    private boolean usedWhilePinned;

    private Borrowed(Handles handles, int fd, Object owner) throws IOException {
        super(handles, fd, kindOf(fd), "of the JDK");
        this.owner = owner;
        this.endpoint = handles.attach(this);
    }

    /**
     * Empty if the runtime is closed.
     *
     * @param owner tells this use of the number from an earlier or a later one
     */
    public static Optional<Borrowed> of(Handles handles, int fd, Object owner) throws IOException {
        StackRoom.require();
        try {
            return Optional.of(handles.admit(() -> new Borrowed(handles, fd, owner)));
        } catch (ClosedChannelException _) {
            return Optional.empty();
        }
    }

    @SuppressWarnings("ReferenceEquality")
    public boolean belongsTo(Object candidate) {
        return owner == candidate;
    }

    /**
     * Waits as {@link Side#parkOnce} does, after a call on that side has found nothing to do.
     *
     * @param mayWait asked just before the thread parks. Whoever makes it false must then make the side ready, or
     *     unpark the thread.
     */
    public long await(Side side, long timeoutNanos, BooleanSupplier mayWait) throws IOException {
        StackRoom.require();
        if (side == in()) {
            // The wait uses up the readiness on which a later wait would have counted.
            endpoint.noteRead(0, 0);
        }
        endpoint.notifyWhenReady(side);
        return mayWait.getAsBoolean() ? side.parkOnce(timeoutNanos) : timeoutNanos;
    }

    /** Yields if the thread has used up its turn. Only for a blocking call: a non-blocking one never yields on the JDK. */
    public void yieldIfDue() {
        checkpoint();
    }

    /** Comes before a read that would wait if it found nothing, and waits first if it would. Returns as {@link #await} does. */
    public long beforeBlockingRead(long timeoutNanos) throws IOException {
        countRead();
        if (!endpoint.maySkipRead()) {
            // The read sees whatever made the side ready, and the owner looks for a close before it waits.
            in().clearReady();
            return timeoutNanos;
        }
        return await(in(), timeoutNanos, () -> true);
    }

    /** One non-blocking read of a stream socket. Returns the count or a negated errno. */
    public int receive(byte[] bytes, int offset, int length) {
        return receive(in().span().set(bytes, offset, length));
    }

    /** The same into a buffer, whose position it moves. */
    public int receive(ByteBuffer into) {
        int count = receive(in().span().set(into));
        into.position(into.position() + Math.max(count, 0));
        return count;
    }

    /** One non-blocking send on a stream socket, which may wait for the end of the pass. Returns the count or a negated errno. */
    public int send(byte[] bytes, int offset, int length) throws IOException {
        if (!beginSend()) {
            return -EAGAIN;
        }
        try {
            return endpoint.write(out().span().set(bytes, offset, length));
        } finally {
            endSend();
        }
    }

    /**
     * The same from a buffer, whose position it moves.
     *
     * @param mayPark if not, the caller counts on keeping a permit from {@link LockSupport#unpark}
     */
    public int send(ByteBuffer from, boolean mayPark) throws IOException {
        if (!beginSend()) {
            return -EAGAIN;
        }
        try {
            int sent = endpoint.write(out().span().set(from));
            from.position(from.position() + Math.max(sent, 0));
            if (!mayPark && out().hasWaited()) {
                LockSupport.unpark(Thread.currentThread());
            }
            return sent;
        } finally {
            endSend();
        }
    }

    /** Ends the use of a descriptor that its owner is about to close. It does not throw, since the owner would not try again. */
    public void giveBack() {
        try {
            close();
        } catch (IOException | StackOverflowError | OutOfMemoryError _) {
            // The kernel drops the registration at the owner's close, and the next use of the number replaces ours.
        }
    }

    /** A pinned thread would hold up the pass whose end it waits for, so from now on no write waits. */
    public void notePinnedPark() {
        usedWhilePinned = true;
    }

    @Override
    public boolean isBorrowed() {
        return true;
    }

    @Override
    public boolean writerReadsNext() {
        return pattern.expectsReadNext() && !usedWhilePinned;
    }

    @Override
    public int read(Span into) {
        throw unsupported("read");
    }

    @Override
    public void write(Span from) {
        throw unsupported("write");
    }

    @Override
    public void write(Gather from) {
        throw unsupported("write");
    }

    @Override
    protected void moveTo(int processor) {
        endpoint.moveTo(processor);
    }

    @Override
    long release() {
        handles.detach(endpoint);
        return 0;
    }

    private int receive(Span into) {
        try {
            StackRoom.require();
            countRead();
            int result = tryRead(into);
            endpoint.noteRead(result, into.syscallBytes());
            return result;
        } finally {
            into.clear();
        }
    }

    /** False if the runtime has just failed, so that the owner tries again by itself. */
    private boolean beginSend() throws IOException {
        StackRoom.require();
        scheduler.countCall();
        try {
            out().begin("write", false);
            return true;
        } catch (ClosedChannelException _) {
            return false;
        }
    }

    private void endSend() {
        out().end();
        pattern.wrote(scheduler.callNumber());
    }

    private void countRead() {
        scheduler.countCall();
        pattern.reads(scheduler.callNumber());
    }

    private static Kind kindOf(int fd) {
        int[] protocol = new int[1];
        if (SocketOptionCalls.get(fd, SOL_SOCKET, SO_PROTOCOL, protocol) < 0) {
            return Kind.PIPE;
        }
        return switch (protocol[0]) {
            case IPPROTO_TCP -> Kind.TCP;
            case IPPROTO_UDP -> Kind.UDP;
            default -> Kind.UNIX;
        };
    }
}
