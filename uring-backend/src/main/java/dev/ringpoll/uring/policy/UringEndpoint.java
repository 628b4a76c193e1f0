package dev.ringpoll.uring.policy;

import static dev.ringpoll.linux.Abi.EAGAIN;
import static dev.ringpoll.linux.Abi.EFAULT;
import static dev.ringpoll.linux.Abi.ENOBUFS;
import static dev.ringpoll.linux.Abi.ENOMEM;
import static dev.ringpoll.linux.Abi.POLLIN;
import static dev.ringpoll.linux.Abi.POLLOUT;
import static dev.ringpoll.linux.Abi.POLLRDHUP;

import dev.ringpoll.spi.Descriptor;
import dev.ringpoll.spi.Processor;
import dev.ringpoll.spi.Side;
import dev.ringpoll.spi.Span;
import dev.ringpoll.uring.BufferPolicy;
import dev.ringpoll.uring.WritePath;
import dev.ringpoll.uring.deferred.AbandonedReferences;
import dev.ringpoll.uring.ring.Operation;
import dev.ringpoll.uring.ring.PollOperation;
import dev.ringpoll.uring.ring.Ring;
import dev.ringpoll.uring.ring.RingEndpoint;
import dev.ringpoll.uring.ring.Rings;
import dev.ringpoll.uring.ring.Settings;
import java.io.IOException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A socket or pipe on io_uring. Stream sockets read by the buffer policy and write by the write path. Everything else,
 * and every policy's fallback, is a plain system call with a poll in the ring.
 */
public final class UringEndpoint extends RingEndpoint {
    private final Receiver receiver;
    private final Sender sender;
    private final boolean multishotAccept;

    /** Made on first use, under the lock of their side. */
    private @Nullable PollOperation inPoll;

    private @Nullable PollOperation outPoll;
    private @Nullable MultishotAccept acceptor;

    /**
     * Whether most reads are plain system calls, so that one multishot poll should serve them all. Accessed only by the
     * reader.
     */
    private boolean pollStaysArmed;

    public UringEndpoint(Descriptor descriptor, Rings rings, Settings settings, ReadAhead.Bound bound) {
        super(descriptor, rings, settings);
        this.multishotAccept = settings.multishotAccept();

        boolean stream = descriptor.kind().isStreamSocket();
        boolean tcp = descriptor.kind() == Descriptor.Kind.TCP;
        // A multishot receive can miss the end of a Unix stream (axboe/liburing#1549).
        boolean plain = !stream || (!tcp && settings.readsAhead());
        BufferPolicy policy = plain ? BufferPolicy.READINESS : settings.buffers();
        this.pollStaysArmed = policy == BufferPolicy.READINESS;
        this.receiver = switch (policy) {
            case READINESS -> this::readWhenReady;
            case CALLER -> new CallerReceiver(this);
            case REGISTERED -> new RegisteredReceiver(this);
            case PROVIDED -> new ProvidedReceiver(this);
            case MULTISHOT -> new MultishotReceiver(this, bound);
            case ADAPTIVE -> new AdaptiveReceiver(this, bound);
        };
        this.sender = switch (stream ? settings.writes() : WritePath.DIRECT) {
            case DIRECT -> UringEndpoint::writePlainly;
            case RING -> RingSender.ALWAYS;
            case ADAPTIVE -> RingSender.IN_BATCHES;
            case ZERO_COPY -> tcp ? ZeroCopySender.INSTANCE : RingSender.ALWAYS;
        };
    }

    @Override
    public int read(Span into) throws IOException {
        return receiver.read(into);
    }

    @Override
    public int readWithoutWaiting(Span into) {
        int result = receiver.takeReadAhead(into);
        return result == -EAGAIN ? super.readWithoutWaiting(into) : result;
    }

    @Override
    public int write(Span from) {
        return sender.write(this, from);
    }

    @Override
    public boolean writeInBatch(Processor held, int batch, Span from, WriteListener listener) {
        return sender instanceof RingSender path
                && path.takesBatchOf(batch)
                && sendBehind(rings.get(held.index()), from, listener);
    }

    @Override
    public int accept(long peerAddress, long peerLength) throws IOException {
        if (multishotAccept) {
            if (acceptor == null) {
                acceptor = new MultishotAccept(this);
            }
            int accepted = acceptor.take(peerAddress, peerLength);
            if (accepted >= 0) {
                return accepted;
            }
        }
        return super.accept(peerAddress, peerLength);
    }

    @Override
    public int bufferedBytes() {
        return receiver.bufferedBytes();
    }

    @Override
    protected void watch(Side side) throws IOException {
        PollOperation poll;
        if (side == in) {
            poll = inPoll != null ? inPoll : new PollOperation(this, in, POLLIN | POLLRDHUP);
            inPoll = poll;
        } else {
            poll = outPoll != null ? outPoll : new PollOperation(this, out, POLLOUT);
            outPoll = poll;
        }
        poll.arm(side == in && pollStaysArmed);
    }

    @Override
    public void moveTo(int processor) {
        Ring target = rings.get(processor);
        if (receiver instanceof ReadAhead readAhead) {
            readAhead.moveTo(target, rings);
        } else if (receiver instanceof OneShotReceiver next && !next.isInFlight()) {
            next.moveTo(target, rings);
        }
        if (inPoll != null) {
            inPoll.moveTo(target, rings);
        }
        if (acceptor != null) {
            acceptor.moveTo(target, rings);
        }
    }

    /** Closing the descriptor would neither end an operation on it nor send a FIN, so every operation ends first. */
    @Override
    public void prepareDetach() {
        Stream.of(inPoll, outPoll, receiver, acceptor).forEach(candidate -> {
            if (candidate instanceof Operation operation) {
                operation.cancel(rings);
            }
        });
    }

    @Override
    public void detach() {
        awaitLastSend();
        end(inPoll);
        end(outPoll);
        receiver.detach();
        if (acceptor != null) {
            acceptor.detach();
        }
        unregister();
        if (wasAbandoned(inPoll) || wasAbandoned(outPoll) || wasAbandoned(receiver)) {
            AbandonedReferences.prepareClose(descriptor, rings.lastReplacedNanos());
        }
    }

    Descriptor descriptor() {
        return descriptor;
    }

    /** Called by the reader. While a multishot receive is armed, a multishot poll would only double the completions. */
    void keepPollArmed(boolean wanted) {
        pollStaysArmed = wanted;
        if (!wanted && inPoll != null) {
            inPoll.cancel(rings);
        }
    }

    void end(@Nullable Operation operation) {
        if (operation != null) {
            operation.end(rings, descriptor);
        }
    }

    /**
     * Whether a receive's result leaves the read to a plain system call: the pool was empty, the kernel gave up
     * waiting, or the submitter was exiting, which older kernels report as EFAULT.
     */
    static boolean needsPlainRead(int result) {
        return result == -ENOBUFS || result == -EAGAIN || result == -EFAULT || result == -ENOMEM;
    }

    int readPlainlyAfter(int result, Span into) throws IOException {
        if (result == -ENOBUFS) {
            descriptor.buffers().countFallback();
        }
        return readWhenReady(into);
    }

    private static boolean wasAbandoned(@Nullable Object candidate) {
        return candidate instanceof Operation operation && operation.wasAbandoned;
    }
}
