package dev.ringpoll.epoll.poller;

import static dev.ringpoll.linux.Abi.EAGAIN;

import dev.ringpoll.spi.Descriptor;
import dev.ringpoll.spi.Endpoint.WriteListener;
import dev.ringpoll.spi.Processor;
import dev.ringpoll.spi.Side;
import dev.ringpoll.spi.Span;
import dev.ringpoll.thread.Parking;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A socket's place in a {@link WriteGroup}, reused for each of its writes. From {@link #join} until {@code result} is
 * no longer QUEUED, the group's processor has the span and may use the descriptor.
 *
 * <p>A close need not wait for the pass to end. It closes the side and then looks at {@link WriteGroup#isSending},
 * while the group sets that and then looks at the side. So either the group leaves the write out, or the closer waits
 * for the one send.
 */
final class GroupedWrite extends Transfer {
    private static final int QUEUED = Integer.MIN_VALUE;
    private static final long SEND_PAUSE_NANOS = 20_000;

    private final EpollEndpoint endpoint;
    private final Side out;

    /** This and the next field are written by whoever joins a group, while it holds that group's processor. */
    private @Nullable WriteGroup group;
    /** Gets the result of a write that no thread waits for. */
    private @Nullable WriteListener listener;

    /** QUEUED, until {@link #finish} publishes the outcome here. */
    private volatile int result;

    GroupedWrite(Descriptor socket, EpollEndpoint endpoint) {
        super(socket, socket.out().span());
        this.endpoint = endpoint;
        this.out = socket.out();
    }

    void join(WriteGroup joined, Span from, @Nullable WriteListener told) {
        group = joined;
        span = from;
        listener = told;
        outcome = NOT_TRIED;
        result = QUEUED;
        joined.add(this);
    }

    /** Called by the writer. Returns as {@code Endpoint.write} does. */
    int await() {
        while (result == QUEUED && !out.isClosed()) {
            out.awaitUninterruptibly();
        }
        awaitIfSending();
        int sent = result;
        if (sent != QUEUED && sent != NOT_TRIED) {
            return sent;
        }
        return out.isClosed() ? -EAGAIN : socket.tryWrite(span);
    }

    /** Once the side is closed: returns when the group no longer uses the descriptor or the span, and never will. */
    void awaitIfSending() {
        while (result == QUEUED && Objects.requireNonNull(group).isSending()) {
            Parking.sleepUninterruptibly(socket, SEND_PAUSE_NANOS);
        }
    }

    /** A backlog is sent even so, since its closer waits for that. */
    boolean isWithdrawn() {
        return listener == null && out.isClosed();
    }

    void sendIfNotTried() {
        if (outcome == NOT_TRIED) {
            try {
                outcome = socket.tryWrite(span);
            } catch (OutOfMemoryError _) {
                // The writer tries by itself.
            }
        }
    }

    /** Publishes the outcome. Returns whether there is a writer, which the caller must {@link #wake}. */
    boolean finish(Processor held) {
        WriteListener told = listener;
        int sent = outcome;
        result = sent;
        if (told != null) {
            told.written(held, sent);
        }
        return told == null;
    }

    /** Whether the writer, once woken, would only park again in its next read. Only a hint. */
    boolean awaitsPeer() {
        return outcome == span.remaining() && !endpoint.in.isReady() && !endpoint.hasMoreToRead();
    }

    void wake() {
        out.wake();
    }
}
