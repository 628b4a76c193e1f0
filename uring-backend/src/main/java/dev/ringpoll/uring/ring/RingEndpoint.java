package dev.ringpoll.uring.ring;

import static dev.ringpoll.linux.Abi.EAGAIN;

import dev.ringpoll.spi.Descriptor;
import dev.ringpoll.spi.Endpoint;
import dev.ringpoll.spi.Side;
import dev.ringpoll.spi.Span;
import dev.ringpoll.uring.kernel.Results;
import dev.ringpoll.uring.kernel.Sqe;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** What a ring knows of a socket or pipe: its number, its latest send, and the rings that have registered it. */
public abstract class RingEndpoint extends Endpoint {
    private static final int SENDING = Integer.MIN_VALUE;

    public final int fd;
    public final Rings rings;
    public final Side in;
    public final Side out;

    /** The ring and the length of the latest send through one. Written by the writer while it holds that ring. */
    private @Nullable Ring sendRing;

    private int sendBytes;
    /** Receives that send's result, if no call waits for it. */
    private @Nullable WriteListener sendListener;
    /** SENDING until that ring's holder stores the result, and then wakes the writer. */
    private volatile int sendResult;

    /** Added to by any ring that registers this descriptor; null unless rings do. */
    private final @Nullable Queue<FixedDescriptors.Removal> registrations;

    protected RingEndpoint(Descriptor descriptor, Rings rings, Settings settings) {
        super(descriptor);
        this.fd = descriptor.fd();
        this.rings = rings;
        this.in = descriptor.in();
        this.out = descriptor.out();
        this.registrations = settings.fixedDescriptors() ? new ConcurrentLinkedQueue<>() : null;
    }

    /** Queues a send that no call waits for. Returns false, with nothing done, if the ring has no room. */
    protected final boolean sendBehind(Ring ring, Span from, WriteListener listener) {
        if (!ring.sends.add(ring, this, from)) {
            return false;
        }
        sendListener = listener;
        return true;
    }

    /** Called by the closer. */
    protected final void awaitLastSend() {
        while (sendResult == SENDING) {
            new Barrier().await(Objects.requireNonNull(sendRing));
        }
    }

    /** Called by the closer. */
    protected final void unregister() {
        if (registrations != null) {
            registrations.forEach(FixedDescriptors.Removal::run);
        }
    }

    void registeredWith(FixedDescriptors.Removal removal) {
        Objects.requireNonNull(registrations).add(removal);
    }

    public int writePlainly(Span from) {
        return descriptor.tryWrite(from);
    }

    public void beginSend(Ring ring, int bytes) {
        if (sendRing != ring) {
            sendRing = ring;
        }
        sendBytes = bytes;
        sendResult = SENDING;
    }

    void endWholeSend() {
        endSend(sendBytes);
    }

    public void endSend(int result) {
        WriteListener listener = sendListener;
        if (listener == null) {
            sendResult = result;
            out.wake();
            return;
        }
        sendListener = null;
        sendResult = result;
        listener.written(Objects.requireNonNull(sendRing).processor, Results.wasNotTried(result) ? 0 : result);
    }

    /** Returns as {@link #write} does. */
    public int awaitSend(Span from) {
        int result;
        while ((result = sendResult) == SENDING) {
            out.awaitUninterruptibly();
        }
        if (!Results.wasNotTried(result)) {
            return result;
        }
        return out.isClosed() ? -EAGAIN : writePlainly(from);
    }

    /** A no-op, with which a closer waits for the ring's next poll. */
    private static final class Barrier extends Operation {
        void await(Ring ring) {
            submitFromOutside(ring);
            awaitEndFirst(this);
        }

        @Override
        protected boolean prepare(Ring ring, Sqe sqe) {
            sqe.fillNoOp();
            return true;
        }
    }
}
