package dev.ringpoll.descriptor;

import static dev.ringpoll.linux.Abi.EAGAIN;
import static dev.ringpoll.linux.Abi.ECONNABORTED;
import static dev.ringpoll.linux.Abi.ECONNRESET;
import static dev.ringpoll.linux.Abi.EFAULT;
import static dev.ringpoll.linux.Abi.EHOSTUNREACH;
import static dev.ringpoll.linux.Abi.EIO;
import static dev.ringpoll.linux.Abi.ENETUNREACH;
import static dev.ringpoll.linux.Abi.EPIPE;
import static dev.ringpoll.linux.Abi.ETIMEDOUT;

import dev.ringpoll.jdk.Fields;
import dev.ringpoll.linux.Syscalls;
import dev.ringpoll.spi.Endpoint;
import dev.ringpoll.spi.Side;
import dev.ringpoll.spi.Span;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.channels.ClosedChannelException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A socket or pipe: a non-blocking descriptor that the backend serves through an endpoint. */
public class Pollable extends Handle {

    private static final VarHandle SEND_PHASE = Fields.handle(MethodHandles.lookup(), "sendPhase", int.class);

    final Endpoint endpoint;
    /** Null unless this is a stream socket and the runtime writes behind. */
    final @Nullable WriteBehind writeBehind;

    private final WritePattern pattern = new WritePattern();

    /** Whether the stream calls apply. Set before any stream call can be made. */
    boolean readable;

    boolean writable;

    volatile boolean inputShut;

    /** The negated errno that broke the connection, or 0. The kernel reports it once, and the end of stream after. */
    private volatile int connectionError;

    /**
     * Odd from before a send until its error is in {@code connectionError}. The kernel's socket lock orders the first
     * store before a read that comes after the send; the second is volatile, which orders {@code connectionError}
     * before the second.
     */
    private volatile int sendPhase;

    Pollable(Handles handles, int fd, Kind kind, Object subject, boolean readable, boolean writable)
            throws IOException {
        super(handles, fd, kind, subject);
        this.readable = readable;
        this.writable = writable;
        this.writeBehind =
                handles.exitFlush != null && kind.isStreamSocket() ? new WriteBehind(this, handles.exitFlush) : null;
        this.endpoint = handles.attach(this);
    }

    @Override
    public final int read(Span into) throws IOException {
        if (!readable) {
            throw unsupported("read");
        }
        if (into.remaining() == 0) {
            return 0;
        }
        pattern.reads(scheduler.callNumber());
        check("read", into.faultIn(into.syscallBytes(), this));
        int result = inputShut ? 0 : endpoint.read(into);
        return result > 0 ? result : endOfStreamOrFailure(result);
    }

    /** Like {@link #read}, into a span that is not empty, but returns 0 if nothing has arrived. */
    public final int readWithoutWaiting(Span into) throws IOException {
        if (in().isClosed()) {
            return 0;
        }
        int result = inputShut ? 0 : endpoint.readWithoutWaiting(into);
        return result > 0 ? result : result == -EAGAIN ? 0 : endOfStreamOrFailure(result);
    }

    @Override
    public final void write(Span from) throws IOException {
        if (!writable) {
            throw unsupported("write");
        }
        if (from.remaining() <= Endpoint.SMALL_WRITE_BYTES) {
            scheduler.countSmallWrite(pattern.lastWriteCall());
        }
        if (writeBehind == null || !writeBehind.add(from)) {
            while (from.remaining() > 0) {
                int count = countOrAwaitRoom(send(from));
                from.advance(count);
                wrote(count, from.remaining());
            }
        }
        pattern.wrote(scheduler.callNumber());
    }

    @Override
    public final void write(Gather from) throws IOException {
        if (!writable) {
            throw unsupported("write");
        }
        if (writeBehind != null) {
            writeBehind.awaitSent("write");
        }
        while (from.remaining() > 0) {
            // A buffer that fills a system call by itself needs no vector, and so no copy.
            boolean alone = from.first().remaining() >= Math.min(from.remaining(), Span.MAX_SYSCALL_BYTES);
            int count = countOrAwaitRoom(alone ? send(from.first()) : sendVector(from));
            from.advance(count);
            wrote(count, from.remaining());
        }
        pattern.wrote(scheduler.callNumber());
    }

    @Override
    public final void flush() throws IOException {
        super.flush();
        if (writeBehind != null && !writeBehind.isClear()) {
            Side side = beginOut("flush");
            try {
                writeBehind.awaitSent("flush");
            } finally {
                side.end();
            }
        }
    }

    @Override
    public final boolean writerReadsNext() {
        return pattern.expectsReadNext();
    }

    final boolean hasBacklog() {
        return writeBehind != null && writeBehind.hasBacklog();
    }

    /** As {@link WriteBehind#hurry}, for a thread that holds neither side. */
    final void hurryBacklog() throws ClosedChannelException {
        pin("flush");
        try {
            Objects.requireNonNull(writeBehind).hurry();
        } finally {
            unpin();
        }
    }

    @Override
    public final int available() throws IOException {
        int fd = pin("available");
        try {
            if (!readable) {
                throw unsupported("available");
            }
            int buffered;
            int queued;
            // Bytes that move from the kernel to the read-ahead between the two counts would be in neither.
            do {
                buffered = endpoint.bufferedBytes();
                queued = (int) check("available", Syscalls.queuedBytes(fd));
            } while (endpoint.bufferedBytes() > buffered);
            return inputShut ? 0 : buffered + queued;
        } finally {
            unpin();
        }
    }

    @Override
    final void prepareClose() {
        // A backlog still needs the backend, and another closer may hold the monitor while it lingers.
        if (!mayWaitToClose()) {
            synchronized (this) {
                if (!isReleased()) {
                    endCalls();
                    if (!hasBacklog()) {
                        endpoint.prepareDetach();
                    }
                }
            }
        }
    }

    @Override
    long release() {
        handles.detach(endpoint);
        return closeDescriptor();
    }

    @Override
    protected final void moveTo(int processor) {
        endpoint.moveTo(processor);
    }

    long closeDescriptor() {
        return Syscalls.close(fd());
    }

    /** Passes on the count of a send, or returns 0 once a send that found no room is worth trying again. */
    private int countOrAwaitRoom(int result) throws IOException {
        if (result > 0) {
            if (writeBehind != null) {
                writeBehind.sentDirectly(result);
            }
            return result;
        }
        if (result != -EAGAIN) {
            // Report a send of 0 bytes as EIO, or the caller would retry for ever.
            IOException failure = out().failure(result == 0 ? -EIO : result);
            if (writeBehind != null && (result == -EPIPE || breaksConnection(result))) {
                writeBehind.failedDirectly(result, failure);
            }
            throw failure;
        }
        out().checkMayContinue();
        // Most events also report the socket as writable. Clearing that flag only here saves two stores for each
        // message, and costs one extra send attempt now.
        if (!out().isReady()) {
            endpoint.awaitReady(out());
        }
        out().clearReady();
        return 0;
    }

    private int send(Span from) {
        if (from.faultIn(from.syscallBytes(), this) < 0) {
            return -EFAULT;
        }
        int result = 0;
        beginSend();
        try {
            result = endpoint.write(from);
        } finally {
            endSend(result);
        }
        return result;
    }

    private int sendVector(Gather from) {
        if (from.faultIn(Span.MAX_SYSCALL_BYTES, this) < 0) {
            return -EFAULT;
        }
        int result = 0;
        try (IoVector vector = new IoVector(from, Span.MAX_SYSCALL_BYTES, false, this)) {
            beginSend();
            try {
                result = counted(Syscalls.call(vector.call().number(-1), fd(), vector.address(), vector.length()));
            } finally {
                endSend(result);
            }
        }
        return result;
    }

    final void beginSend() {
        SEND_PHASE.setOpaque(this, (int) SEND_PHASE.get(this) + 1);
    }

    final void endSend(int result) {
        if (result < 0) {
            recordConnectionError(result);
        }
        SEND_PHASE.setVolatile(this, (int) SEND_PHASE.get(this) + 1);
    }

    private int endOfStreamOrFailure(int result) throws IOException {
        if (result < 0) {
            recordConnectionError(result);
            throw in().failure(result);
        }
        // A send that is under way may have consumed the socket's reset error, leaving this read with what looks like a
        // clean end.
        int phase = sendPhase;
        while (phase % 2 != 0 && phase == sendPhase) {
            in().pause(20_000);
        }
        if (connectionError != 0 && !inputShut) {
            throw in().failure(connectionError);
        }
        return -1;
    }

    private void recordConnectionError(int result) {
        if (breaksConnection(result)) {
            connectionError = result;
        }
    }

    private static boolean breaksConnection(int result) {
        return result == -ECONNRESET
                || result == -ETIMEDOUT
                || result == -ECONNABORTED
                || result == -EHOSTUNREACH
                || result == -ENETUNREACH;
    }
}
