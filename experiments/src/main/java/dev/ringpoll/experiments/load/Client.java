package dev.ringpoll.experiments.load;

import static dev.ringpoll.linux.Abi.EAGAIN;

import dev.ringpoll.linux.Syscalls;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.SplittableRandom;

/**
 * One connection's requests. Each is first <i>queued</i>, then <i>admitted</i> to the socket when fewer than
 * {@code depth} are in flight, and <i>answered</i> when its last byte has come back. The three counts only grow, as do
 * the stream positions, across reconnects too. Sending never waits, so any payload and depth keep moving.
 */
final class Client {
    private static final int NO_SOCKET = -1;
    /** Starts each connection at a different place in the pattern. */
    private static final long STRIDE_BYTES = 7919;

    private final Shared shared;
    private final int token;
    private final int id;
    private final long origin;
    final boolean slow;

    /** When a slow client reads next; meaningful while {@link #awaitsSlowRead}. */
    long slowReadNanos;

    boolean awaitsSlowRead;

    private int fd = NO_SOCKET;
    private boolean socketFull;
    /** By request number, modulo the length, which is a power of two. */
    private long[] dueNanos = new long[2];

    private long queued;
    private long admitted;
    private long answered;
    private long reconnectAfter;
    private long admittedBytes;
    private long sentBytes;
    private long receivedBytes;
    private long answeredBytes;

    /** What the clients of one thread have in common. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
    record Shared(LoadSpec spec, Sockets sockets, BytePattern pattern, MemorySegment inbox, int[] sizes) {
        private static final int SIZES = 4096;

        static Shared of(LoadSpec spec, Sockets sockets, long seed, Arena arena) {
            int[] sizes = new int[spec.maxPayloadBytes() == spec.payloadBytes() ? 1 : SIZES];
            double ratio = (double) spec.maxPayloadBytes() / spec.payloadBytes();
            SplittableRandom random = new SplittableRandom(seed);
            // One size from each quantile, shuffled: every seed sends the same mix, in another order.
            for (int i = 0; i < sizes.length; i++) {
                int other = random.nextInt(i + 1);
                sizes[i] = sizes[other];
                sizes[other] = (int) Math.round(spec.payloadBytes() * Math.pow(ratio, (i + 0.5) / sizes.length));
            }
            return new Shared(
                    spec, sockets, new BytePattern(seed, arena), arena.allocate(BytePattern.MAX_SPAN_BYTES), sizes);
        }
    }

    /**
     * @param token the index among its thread's clients
     * @param id unique among all threads' clients
     */
    Client(Shared shared, int token, int id, boolean slow) {
        this.shared = shared;
        this.token = token;
        this.id = id;
        this.origin = id * STRIDE_BYTES;
        this.slow = slow;
    }

    /** Connects and sends one byte that is no request. Its echo proves that the server is reading this connection. */
    void greet() throws IOException {
        connect();
        admittedBytes++;
        answeredBytes++;
        flush();
    }

    boolean isSettled() {
        return receivedBytes == admittedBytes;
    }

    void enqueue(long due) {
        if (queued - answered == dueNanos.length) {
            long[] larger = new long[2 * dueNanos.length];
            for (long request = answered; request < queued; request++) {
                larger[(int) request & (larger.length - 1)] = dueNanos[(int) request & (dueNanos.length - 1)];
            }
            dueNanos = larger;
        }
        dueNanos[(int) queued++ & (dueNanos.length - 1)] = due;
    }

    void markWritable() {
        socketFull = false;
    }

    /** Admits what may be in flight, and sends as much of it as the socket takes. */
    void flush() throws IOException {
        if (answered == reconnectAfter) {
            close();
            connect();
        }
        long admissible = Math.min(Math.min(queued, reconnectAfter), answered + shared.spec.depth());
        while (admitted < admissible) {
            admittedBytes += sizeOf(admitted++);
        }
        while (sentBytes < admittedBytes && !socketFull) {
            long length = Math.min(admittedBytes - sentBytes, BytePattern.MAX_SPAN_BYTES);
            long sent = Sockets.send(fd, shared.pattern.address(origin + sentBytes), length);
            if (sent >= 0) {
                sentBytes += sent;
            } else if (sent == -EAGAIN) {
                socketFull = true;
            } else {
                throw shared.sockets.failure(sent);
            }
        }
    }

    /** Receives and checks up to {@code most} bytes. Returns how many; 0 if none are waiting. */
    int receive(int most) throws IOException {
        int length = (int) Sockets.receive(fd, shared.inbox.address(), most);
        if (length == -EAGAIN) {
            return 0;
        }
        if (length < 0) {
            throw shared.sockets.failure(length);
        }
        if (length == 0) {
            throw new IOException("the server closed connection " + id + " with " + (sentBytes - receivedBytes)
                    + " bytes unanswered; is it an echo server, and still running?");
        }
        if (receivedBytes + length > sentBytes) {
            throw new IOException("connection " + id + " got back more bytes than it sent; is this an echo server?");
        }
        long wrong = shared.pattern.mismatch(origin + receivedBytes, shared.inbox, length);
        if (wrong >= 0) {
            throw new IOException("connection " + id + " got back a wrong byte at position " + (receivedBytes + wrong)
                    + "; the server corrupts data or is not an echo server");
        }
        receivedBytes += length;
        return length;
    }

    boolean hasAnswer() {
        return answered < admitted && receivedBytes >= answeredBytes + sizeOf(answered);
    }

    /** Retires the oldest request, and returns when it was due. */
    long takeAnswer() {
        answeredBytes += sizeOf(answered);
        return dueNanos[(int) answered++ & (dueNanos.length - 1)];
    }

    void close() {
        if (fd != NO_SOCKET) {
            Syscalls.close(fd);
            fd = NO_SOCKET;
        }
    }

    private void connect() throws IOException {
        fd = shared.sockets.connect(token);
        socketFull = false;
        long allowed = shared.spec.requestsPerConnection();
        reconnectAfter = allowed == Long.MAX_VALUE ? allowed : answered + allowed;
    }

    private int sizeOf(long request) {
        return shared.sizes[(int) (origin + request) & (shared.sizes.length - 1)];
    }
}
