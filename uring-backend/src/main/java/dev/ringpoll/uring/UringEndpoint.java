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
import dev.ringpoll.spi.Processor;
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
    private static final int SENDING = Integer.MIN_VALUE;

    final int fd;
    final Rings rings;
    final Side in;
    final Side out;

    private final Receiver receiver;
    private final Sender sender;
    private final boolean multishotAccept;

    /** The ring and the length of the latest send through one. Written by the writer while it holds that ring. */
    private @Nullable Ring sendRing;

    private int sendBytes;
    /** Receives that send's result, if no call waits for it. */
    private @Nullable WriteListener sendListener;
    /** SENDING until that ring's holder stores the result, and then wakes the writer. */
    private volatile int sendResult;

    /** Made on first use, under the lock of their side. */
    private @Nullable PollOperation inPoll;

    private @Nullable PollOperation outPoll;
    private @Nullable MultishotAccept acceptor;

    /**
     * Whether most reads are plain system calls, so that one multishot poll should serve them all. Accessed only by the
     * reader.
     */
    private boolean pollStaysArmed;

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
        Ring ring = rings.get(held.index());
        if (!(sender instanceof RingSender path && path.takesBatchOf(batch) && ring.sends.add(ring, this, from))) {
            return false;
        }
        sendListener = listener;
        return true;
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
    public void detach() {
        while (sendResult == SENDING) {
            new Barrier().await(Objects.requireNonNull(sendRing));
        }
        end(inPoll);
        end(outPoll);
        receiver.detach();
        if (acceptor != null) {
            acceptor.detach();
        }
        if (registrations != null) {
            registrations.forEach(FixedDescriptors.Removal::run);
        }
        if (wasAbandoned(inPoll) || wasAbandoned(outPoll) || wasAbandoned(receiver)) {
            AbandonedReferences.prepareClose(descriptor, rings.lastReplacedNanos());
        }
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

    void beginSend(Ring ring, int bytes) {
        if (sendRing != ring) {
            sendRing = ring;
        }
        sendBytes = bytes;
        sendResult = SENDING;
    }

    void endWholeSend() {
        endSend(sendBytes);
    }

    void endSend(int result) {
        WriteListener listener = sendListener;
        if (listener == null) {
            sendResult = result;
            out.wake();
            return;
        }
        sendListener = null;
        sendResult = result;
        listener.written(Objects.requireNonNull(sendRing).processor, Operation.wasNotTried(result) ? 0 : result);
    }

    /** Returns as {@link #write} does. */
    int awaitSend(Span from) {
        int result;
        while ((result = sendResult) == SENDING) {
            out.awaitUninterruptibly();
        }
        if (!Operation.wasNotTried(result)) {
            return result;
        }
        return out.isClosed() ? -EAGAIN : writePlainly(from);
    }

    private static boolean wasAbandoned(@Nullable Object candidate) {
        return candidate instanceof Operation operation && operation.wasAbandoned;
    }

    /** A no-op, with which a closer waits for the ring's next poll. */
    private static final class Barrier extends Operation {
        void await(Ring ring) {
            submitFromOutside(ring);
            awaitEndFirst(this);
        }

        @Override
        boolean prepare(Ring ring, Sqe sqe) {
            sqe.fillNoOp();
            return true;
        }
    }
}
