package dev.ringpoll.epoll.poller;

import static dev.ringpoll.linux.Abi.EPOLLERR;
import static dev.ringpoll.linux.Abi.EPOLLET;
import static dev.ringpoll.linux.Abi.EPOLLHUP;
import static dev.ringpoll.linux.Abi.EPOLLIN;
import static dev.ringpoll.linux.Abi.EPOLLOUT;
import static dev.ringpoll.linux.Abi.EPOLLRDHUP;

import dev.ringpoll.linux.Errno;
import dev.ringpoll.spi.Descriptor;
import dev.ringpoll.spi.Endpoint;
import dev.ringpoll.spi.Processor;
import dev.ringpoll.spi.Side;
import dev.ringpoll.spi.Span;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A descriptor that is registered once, edge-triggered, for both directions. */
class EpollEndpoint extends Endpoint {
    private static final int READABLE = EPOLLIN | EPOLLRDHUP | EPOLLHUP | EPOLLERR;
    private static final int WRITABLE = EPOLLOUT | EPOLLHUP | EPOLLERR;
    private static final AtomicLong GENERATIONS = new AtomicLong();

    /**
     * The event data: a generation above the descriptor's number, so that a late event does not reach a descriptor that
     * reuses the number.
     */
    final long key;

    final Side in;
    private final Side out;
    private final EpollDriver driver;
    /** Null unless this is a stream socket and writes are grouped. */
    private final @Nullable GroupedWrite grouped;

    /** Changed by the reader, under its side's lock. */
    EpollInstance instance;

    /** Set under this object's monitor, since a reader and a writer may begin their first waits together. */
    private volatile boolean registered;

    EpollEndpoint(Descriptor descriptor, EpollDriver driver, EpollInstance instance) {
        super(descriptor);
        this.driver = driver;
        this.instance = instance;
        this.in = descriptor.in();
        this.out = descriptor.out();
        this.grouped =
                driver.groupsWrites() && descriptor.kind().isStreamSocket() ? new GroupedWrite(descriptor, this) : null;
        this.key = GENERATIONS.incrementAndGet() << Integer.SIZE | descriptor.fd();
    }

    int interests() {
        return EPOLLIN | EPOLLOUT | EPOLLRDHUP | EPOLLET;
    }

    void onEvents(int events) {
        if ((events & READABLE) != 0) {
            in.signalReady();
        }
        if ((events & WRITABLE) != 0) {
            out.signalReady();
        }
    }

    /** Whether the group will read the bytes that an event reports, and wake the reader. */
    boolean tryJoin(ReadGroup group, int events) {
        return false;
    }

    /** Whether the next read is likely to find bytes that had arrived before the last one. Only a hint. */
    boolean hasMoreToRead() {
        return false;
    }

    @Override
    public final int write(Span from) {
        return grouped != null && mayGroup(from) && tryJoinGroup(grouped, from)
                ? grouped.await()
                : descriptor.tryWrite(from);
    }

    @Override
    public final boolean writeInBatch(Processor held, int batch, Span from, WriteListener listener) {
        WriteGroup group = driver.groupOf(held.index());
        if (grouped == null || !group.takesBacklogs(batch)) {
            return false;
        }
        grouped.join(group, from, listener);
        return true;
    }

    @Override
    protected void watch(Side side) throws IOException {
        if (!registered) {
            register();
        }
    }

    final synchronized void register() throws IOException {
        if (!registered) {
            Errno.check("epoll_ctl (see fs.epoll.max_user_watches)", instance.add(this));
            registered = true;
        }
    }

    /** A new registration reports what is ready already, so no edge is lost. If it is refused, the old one stays. */
    @Override
    public void moveTo(int processor) {
        EpollInstance from = instance;
        EpollInstance to = driver.instanceOf(processor);
        if (to != from && registered && to.add(this) == 0) {
            instance = to;
            from.remove(this);
        }
    }

    @Override
    public void detach() {
        if (grouped != null) {
            grouped.awaitIfSending();
        }
        if (registered) {
            instance.remove(this);
        }
    }

    /** The processor makes the send, so it must not be able to fail or wait on the memory. */
    private boolean mayGroup(Span from) {
        return descriptor.writerReadsNext()
                && !hasMoreToRead()
                && from.remaining() <= SMALL_WRITE_BYTES
                && !from.isRevocable()
                && !from.isMapped();
    }

    private boolean tryJoinGroup(GroupedWrite write, Span from) {
        // Asked before taking hold of the processor, which would cost every write at light load two atomic
        // instructions.
        int index = descriptor.processors().currentIndex();
        Processor held = index >= 0 && driver.groupOf(index).isWorthWaitingFor()
                ? descriptor.processors().enter()
                : null;
        if (held == null) {
            return false;
        }
        try {
            WriteGroup group = driver.groupOf(held.index());
            if (group.isFull()) {
                return false;
            }
            write.join(group, from, null);
            return true;
        } finally {
            held.exit();
        }
    }
}
