package dev.ringpoll.epoll.poller;

import static dev.ringpoll.linux.Abi.EAGAIN;
import static dev.ringpoll.linux.Abi.EPOLLERR;
import static dev.ringpoll.linux.Abi.EPOLLIN;
import static dev.ringpoll.linux.Abi.EPOLLPRI;
import static dev.ringpoll.linux.Abi.EPOLLRDHUP;
import static dev.ringpoll.linux.Abi.POLLIN;

import dev.ringpoll.epoll.EpollCounter;
import dev.ringpoll.linux.SocketOptionCalls;
import dev.ringpoll.linux.Syscalls;
import dev.ringpoll.spi.Descriptor;
import dev.ringpoll.spi.Side;
import dev.ringpoll.spi.Span;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A TCP socket that saves the read which would only return EAGAIN. A short read has emptied the socket, and whatever
 * comes after it makes a new edge, so the next read can wait first.
 *
 * <p>It reads ahead in two cases. A reader that asks for exactly a header and then a body, as TLS does, never makes a
 * short read, so its small reads are made into a larger buffer. And while its messages are small, a {@link ReadGroup}
 * may read the next one.
 */
final class SkippingEndpoint extends EpollEndpoint {
    private static final int READ_AHEAD_BYTES = 4 << 10;
    private static final int LARGEST_SMALL_READ_BYTES = READ_AHEAD_BYTES / 4;

    /** Not EPOLLHUP, which a socket also reports before it connects. A real hang-up comes with EPOLLRDHUP. */
    private static final int TROUBLE = EPOLLRDHUP | EPOLLERR | EPOLLPRI;

    /**
     * Set for good by the poller, before it signals. A FIN or an error that came with the data makes no second edge,
     * and a read stops short at urgent data: after any of them a short read no longer shows that the socket is empty.
     */
    private volatile boolean shortReadUnreliable;

    /** Whether the reader's last read from the kernel was small enough for a {@link ReadGroup}. */
    private boolean smallMessages;

    /**
     * Whether the last read from the kernel was short. It and the fields below belong to whoever has the read-ahead.
     */
    private boolean drained;

    /** Whether the last read brought all that the reader had asked for. */
    private boolean filledRequest;

    /**
     * Made on first use. Other threads that miss it only count too few bytes, as if they had looked a moment sooner.
     */
    private @Nullable ReadAhead readAhead;

    SkippingEndpoint(Descriptor descriptor, EpollDriver driver, EpollInstance instance) {
        super(descriptor, driver, instance);
    }

    @Override
    int interests() {
        return super.interests() | EPOLLPRI;
    }

    @Override
    void onEvents(int events) {
        if ((events & TROUBLE) != 0) {
            shortReadUnreliable = true;
        }
        super.onEvents(events);
    }

    /**
     * At an urgent byte, a read that has a signal pending fails with EAGAIN although there are bytes. Their edge may be
     * used up, so the kernel is asked.
     */
    @Override
    @SuppressWarnings("ReferenceEquality")
    protected void watch(Side side) throws IOException {
        super.watch(side);
        if (shortReadUnreliable && side == in && (Syscalls.poll(descriptor.fd(), POLLIN, 0) & POLLIN) != 0) {
            in.signalReady();
        }
    }

    /** The side comes first, since its state publishes the other fields. */
    @Override
    boolean tryJoin(ReadGroup group, int events) {
        return (events & (EPOLLIN | TROUBLE)) == EPOLLIN
                && in.isDormant()
                && smallMessages
                && instance.reads == group
                && !hasReadAhead()
                && group.tryAdd(this);
    }

    /** Called by whoever has the read-ahead. */
    ReadAhead readAhead() {
        if (readAhead == null) {
            readAhead = new ReadAhead(descriptor);
        }
        return readAhead;
    }

    /** Called by the group, which wakes the reader afterwards. */
    void keepBatchedRead() {
        ReadAhead read = readAhead();
        noteRead(read.outcome, read.span.remaining());
        if (!read.keepOutcome()) {
            in.signalReady();
        }
    }

    @Override
    public int read(Span into) throws IOException {
        awaitReadGroup();
        boolean mayHaveBytes = !maySkipRead();
        while (true) {
            if (hasReadAhead()) {
                return takeReadAhead(into);
            }
            if (mayHaveBytes || in.isReady()) {
                // If the read throws, the next one must not wait for the event that is used up here.
                drained = false;
                in.clearReady();
                int result = tryRead(into);
                if (result != -EAGAIN) {
                    return result;
                }
                mayHaveBytes = false;
                watch(in);
            }
            in.await();
            awaitReadGroup();
        }
    }

    @Override
    public int readWithoutWaiting(Span into) {
        awaitReadGroup();
        return hasReadAhead() ? takeReadAhead(into) : super.readWithoutWaiting(into);
    }

    @Override
    public int bufferedBytes() {
        awaitReadGroup();
        ReadAhead ahead = readAhead;
        return ahead == null ? 0 : ahead.bytes();
    }

    @Override
    public void noteRead(int result, int room) {
        drained = result > 0 && result < room;
    }

    @Override
    public boolean maySkipRead() {
        boolean skips = drained && !shortReadUnreliable;
        if (skips && !hasReadAhead() && !in.isReady()) {
            descriptor.processors().count(EpollCounter.SKIPPED_READS, 1);
        }
        return skips;
    }

    @Override
    boolean hasMoreToRead() {
        return !drained || hasReadAhead();
    }

    @Override
    public void moveTo(int processor) {
        awaitReadGroup();
        super.moveTo(processor);
    }

    @Override
    public void detach() {
        awaitReadGroup();
        if (readAhead != null && readAhead.bytes() > 0) {
            readAhead.releaseBuffer();
            // The kernel would have reset the peer for these unread bytes.
            SocketOptionCalls.resetOnClose(descriptor.fd());
        }
        super.detach();
    }

    private boolean hasReadAhead() {
        ReadAhead ahead = readAhead;
        return ahead != null && !ahead.isEmpty();
    }

    private void awaitReadGroup() {
        ReadGroup group = instance.reads;
        if (group != null) {
            group.awaitEnd();
        }
    }

    /**
     * If the read-ahead's buffer cut a message short, this adds the rest. Many programs count on getting a small
     * message in one read, and would otherwise fail only under load.
     */
    private int takeReadAhead(Span into) {
        ReadAhead ahead = readAhead();
        int count = ahead.take(into);
        if (drained || count < 0 || count == into.remaining() || into.wantsLease() || into.isRevocable()) {
            return count;
        }
        smallMessages = false;
        into.advance(count);
        int more;
        try {
            more = descriptor.tryRead(into);
        } catch (OutOfMemoryError _) {
            return count;
        }
        noteRead(more, into.syscallBytes());
        // An error is kept for the next read.
        ahead.outcome = Math.min(more, 0);
        ahead.keepOutcome();
        return count + Math.max(more, 0);
    }

    private int tryRead(Span into) {
        int asked = into.syscallBytes();
        ReadAhead ahead = filledRequest && asked <= LARGEST_SMALL_READ_BYTES ? readAhead() : null;
        int result = ahead == null ? descriptor.tryRead(into) : fill(ahead);
        noteRead(result, ahead == null ? asked : READ_AHEAD_BYTES);
        if (result > 0) {
            filledRequest = result >= asked;
            smallMessages = result < ReadGroup.BUFFER_BYTES / 2;
        }
        return ahead != null && !ahead.isEmpty() ? ahead.take(into) : result;
    }

    private int fill(ReadAhead ahead) {
        ahead.prepare(descriptor.buffers().borrow(READ_AHEAD_BYTES));
        try {
            ahead.outcome = descriptor.tryRead(ahead.span);
        } finally {
            ahead.keepOutcome();
        }
        return ahead.outcome;
    }
}
