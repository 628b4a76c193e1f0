package dev.ringpoll.descriptor;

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
import java.nio.channels.ClosedChannelException;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/**
 * A descriptor that other code owns, as the JDK owns its sockets. It can wait in the runtime's poller and join its
 * groups of writes. Nothing is read ahead, and closing this handle leaves the descriptor open.
 *
 * <p>The owner admits one reader and one writer at a time, and keeps the descriptor open during their calls. It makes
 * its own reads, and need not report them all: a read that is not reported can only end a later wait early.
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

    /** @param result the count, or a negative number */
    public void afterRead(int result, int room) {
        countRead();
        endpoint.noteRead(result, room);
    }

    /** One non-blocking send on a stream socket, which may wait for the end of the pass. Returns the count or a negated errno. */
    public int send(long address, int length) throws IOException {
        StackRoom.require();
        countCall();
        Side side = out();
        side.begin("write", false);
        try {
            return endpoint.write(side.span().set(address, length));
        } finally {
            side.end();
            pattern.wrote(scheduler.callNumber());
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

    private void countRead() {
        countCall();
        pattern.reads(scheduler.callNumber());
    }

    /** The owner's calls do not yield without the runtime, so they do not with it. */
    private void countCall() {
        boolean _ = scheduler.shouldYield();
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
