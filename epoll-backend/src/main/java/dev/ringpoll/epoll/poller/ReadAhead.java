package dev.ringpoll.epoll.poller;

import static dev.ringpoll.linux.Abi.EAGAIN;

import dev.ringpoll.jdk.Fields;
import dev.ringpoll.pool.Buffer;
import dev.ringpoll.spi.Descriptor;
import dev.ringpoll.spi.Span;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The result of one read from a socket that its reader has yet to take: some bytes in a pool buffer, or an error. It belongs to
 * the reader, under its side's lock, except while a {@link ReadGroup} fills it.
 */
final class ReadAhead extends Transfer {
    private static final VarHandle HELD = Fields.handle(MethodHandles.lookup(), "held", int.class);

    private @Nullable Buffer buffer;
    private int offset;
    /** The bytes that are left, or a negated errno, which the kernel will not report again. */
    private int held;

    ReadAhead(Descriptor socket) {
        super(socket, new Span());
    }

    boolean isEmpty() {
        return held == 0;
    }

    /** Any thread may ask. */
    int bytes() {
        return Math.max(0, (int) HELD.getOpaque(this));
    }

    /** Takes over a buffer for the next read. It must be empty. */
    void prepare(Buffer room) {
        buffer = room;
        offset = 0;
        outcome = NOT_TRIED;
        span.set(room.address(), room.capacity());
    }

    /** Keeps what the read brought. Returns whether that was anything. */
    boolean keepOutcome() {
        held = outcome == -EAGAIN ? 0 : outcome;
        if (held <= 0) {
            releaseBuffer();
        }
        return held != 0;
    }

    /** It must not be empty. Returns as a read does. */
    int take(Span into) {
        int left = held;
        if (left < 0) {
            held = 0;
            return left;
        }
        Buffer bytes = Objects.requireNonNull(buffer);
        if (into.wantsLease()) {
            into.lend(bytes, offset, left);
            buffer = null;
            held = 0;
            return left;
        }
        int count = Math.min(left, into.remaining());
        into.copyFrom(bytes.address() + offset, count, socket.processors());
        offset += count;
        held = left - count;
        if (held == 0) {
            releaseBuffer();
        }
        return count;
    }

    void releaseBuffer() {
        if (buffer != null) {
            buffer.release();
            buffer = null;
        }
    }
}
