package dev.ringpoll.uring;

import static dev.ringpoll.linux.Abi.EAGAIN;
import static dev.ringpoll.linux.Abi.EFAULT;
import static dev.ringpoll.linux.Abi.ENOBUFS;
import static dev.ringpoll.linux.Abi.ENOMEM;
import static dev.ringpoll.linux.Abi.POLLIN;
import static dev.ringpoll.linux.Abi.POLLOUT;
import static dev.ringpoll.linux.Abi.POLLRDHUP;

import dev.ringpoll.spi.Descriptor;
import dev.ringpoll.spi.Endpoint;
import dev.ringpoll.spi.Side;
import dev.ringpoll.spi.Span;
import java.io.IOException;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * A socket or pipe on io_uring. Stream sockets read by the buffer policy and write by the write path. Everything else,
 * and every policy's fallback, is a plain system call with a poll in the ring.
 */
final class UringEndpoint extends Endpoint {
    final int fd;
    final Rings rings;
    final Side in;
    final Side out;

    private final Receiver receiver;
    private final Sender sender;
    private final boolean pollStaysArmed;
    private final boolean multishotAccept;

    /** Made on first use, under the lock of their side, which the closer takes before it detaches. */
    private @Nullable PollOperation inPoll;

    private @Nullable PollOperation outPoll;
    private @Nullable MultishotAccept acceptor;

    /** Added to by any ring that registers this descriptor; null unless rings do. */
    private final @Nullable Queue<FixedDescriptors.Removal> registrations;

    UringEndpoint(Descriptor descriptor, Rings rings, Settings settings, ReadAhead.Bound bound) {
        super(descriptor);
        this.fd = descriptor.fd();
        this.rings = rings;
        this.in = descriptor.in();
        this.out = descriptor.out();
        this.multishotAccept = settings.multishotAccept();
        this.registrations = settings.fixedDescriptors() ? new ConcurrentLinkedQueue<>() : null;

        boolean stream = descriptor.kind().isStreamSocket();
        boolean tcp = descriptor.kind() == Descriptor.Kind.TCP;
        BufferPolicy policy = stream ? settings.buffers() : BufferPolicy.READINESS;
        this.pollStaysArmed = policy == BufferPolicy.READINESS;
        this.receiver = switch (policy) {
            case READINESS -> this::readWhenReady;
            case CALLER -> new CallerReceiver(this);
            case REGISTERED -> new RegisteredReceiver(this);
            case PROVIDED -> new ProvidedReceiver(this);
            // A multishot receive can miss the end of a Unix stream (axboe/liburing#1549).
            case MULTISHOT -> tcp ? new MultishotReceiver(this, bound) : new ProvidedReceiver(this);
            case ADAPTIVE -> tcp ? new AdaptiveReceiver(this, bound) : new ProvidedReceiver(this);
        };
        this.sender = switch (stream ? settings.writes() : WritePath.DIRECT) {
            case DIRECT -> descriptor::tryWrite;
            case RING -> new RingSender(this);
            case ADAPTIVE -> new AdaptiveSender(this);
            case ZERO_COPY -> tcp ? new ZeroCopySender(this) : new RingSender(this);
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
        return sender.write(from);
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
            poll = inPoll != null ? inPoll : new PollOperation(this, in, POLLIN | POLLRDHUP, pollStaysArmed);
            inPoll = poll;
        } else {
            poll = outPoll != null ? outPoll : new PollOperation(this, out, POLLOUT, false);
            outPoll = poll;
        }
        poll.arm();
    }

    /** Closing the descriptor would neither end a request on it nor send a FIN, so every request ends first. */
    @Override
    public void detach() {
        end(inPoll);
        end(outPoll);
        receiver.detach();
        if (acceptor != null) {
            acceptor.detach();
        }
        if (registrations != null) {
            registrations.forEach(FixedDescriptors.Removal::run);
        }
    }

    void end(@Nullable Operation operation) {
        if (operation != null) {
            operation.cancel(rings);
            operation.awaitEnd(descriptor);
        }
    }

    void registeredWith(FixedDescriptors.Removal removal) {
        Objects.requireNonNull(registrations).add(removal);
    }

    /**
     * Whether a receive's result leaves the read to a plain system call: the pool was empty, the kernel gave up waiting,
     * or the submitter was exiting, which older kernels report as EFAULT.
     */
    static boolean needsPlainRead(int result) {
        return result == -ENOBUFS || result == -EAGAIN || result == -EFAULT || result == -ENOMEM;
    }

    int readPlainlyAfter(int result, Span into) throws IOException {
        if (result == -ENOBUFS) {
            rings.processors.countFallback();
        }
        return readWhenReady(into);
    }

    int writePlainly(Span from) {
        return descriptor.tryWrite(from);
    }
}
