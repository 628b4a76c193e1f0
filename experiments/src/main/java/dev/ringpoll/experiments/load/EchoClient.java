package dev.ringpoll.experiments.load;

import static dev.ringpoll.linux.Abi.EAGAIN;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * A connection to an echo server. A queued request is <i>admitted</i> to the socket when fewer than {@code depth} are in flight, and
 * answered when the last byte of its reply has come, on every connection of a fan-out. The counts only grow, as do the stream
 * positions, across reconnects too. Sending never waits, so any payload and depth keep moving.
 */
final class EchoClient extends Client {
    /** Starts each connection at a different place in the pattern. */
    private static final long STRIDE_BYTES = 7919;

    private static final ValueLayout.OfInt GROUP = ValueLayout.JAVA_INT.withOrder(ByteOrder.BIG_ENDIAN);

    private final Shared shared;
    private final int id;
    private final long origin;

    /** The connection whose requests are answered here: this one, except in a fan-out. */
    private final EchoClient requester;

    /**
     * With {@link Replies}: on how many connections each request in flight has been answered. Indexed by request number
     * modulo the depth.
     */
    private final int[] replyCounts;

    private long admitted;
    private long reconnectAfter;

    private long admittedBytes;
    private long sentBytes;
    private long receivedBytes;
    private long answeredBytes;

    /** With {@link Replies}: how much of the group number is still to be sent, and to come back. */
    private int greetingUnsent;

    private int greetingUnechoed;

    /**
     * What the clients of one thread have in common.
     *
     * @param replies null for a plain echo
     * @param firstGroup the first group number; random, since a server may still be closing an earlier generator's
     *     groups
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
    record Shared(
            LoadSpec spec,
            Sockets sockets,
            BytePattern pattern,
            @Nullable Replies replies,
            int firstGroup,
            MemorySegment greeting,
            MemorySegment receiveBuffer,
            int[] sizes) {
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
            BytePattern pattern = new BytePattern(seed, arena);
            return new Shared(
                    spec,
                    sockets,
                    pattern,
                    spec.isEcho() ? null : new Replies(spec, pattern),
                    ThreadLocalRandom.current().nextInt(),
                    arena.allocate(GROUP),
                    arena.allocate(BytePattern.MAX_SPAN_BYTES),
                    sizes);
        }
    }

    /** One thread's connections. */
    static Client[] allOf(Shared shared, int firstId) {
        LoadSpec spec = shared.spec;
        EchoClient[] clients = new EchoClient[spec.connections()];
        for (int i = 0; i < clients.length; i++) {
            boolean active = i < spec.active();
            EchoClient requester = active || spec.fanOut() == 1 ? null : clients[i % spec.active()];
            clients[i] = new EchoClient(shared, i, firstId + i, active && i >= spec.active() - spec.slow(), requester);
        }
        return clients;
    }

    /**
     * @param id unique among all threads' clients
     * @param requester the connection whose replies this one also gets, or null if it sends requests of its own
     */
    private EchoClient(Shared shared, int token, int id, boolean slow, @Nullable EchoClient requester) {
        super(shared.sockets, token, slow);
        this.shared = shared;
        this.id = id;
        this.origin = requester == null ? id * STRIDE_BYTES : requester.origin;
        this.requester = requester == null ? this : requester;
        this.replyCounts = new int[shared.replies == null || requester != null ? 0 : shared.spec.depth()];
    }

    @Override
    Client requester() {
        return requester;
    }

    @Override
    void greet() throws IOException {
        connect();
        if (shared.replies == null) {
            admittedBytes++;
            answeredBytes++;
        }
        flush();
    }

    @Override
    boolean isGreeted() {
        return shared.replies == null ? receivedBytes > 0 : greetingUnechoed == 0;
    }

    @Override
    void flush() throws IOException {
        if (answered == reconnectAfter) {
            close();
            connect();
        }
        long admissible = Math.min(Math.min(queued, reconnectAfter), answered + shared.spec.depth());
        while (admitted < admissible) {
            admittedBytes += sizeOf(admitted++);
        }
        while (greetingUnsent > 0 && !socketFull) {
            greetingUnsent -=
                    (int) send(greeting().address() + Replies.GREETING_BYTES - greetingUnsent, greetingUnsent);
        }
        while (sentBytes < admittedBytes && !socketFull) {
            long length = Math.min(admittedBytes - sentBytes, BytePattern.MAX_SPAN_BYTES);
            sentBytes += send(shared.pattern.address(origin + sentBytes), length);
        }
    }

    @Override
    int receive(int most) throws IOException {
        int length = (int) Sockets.receive(fd, shared.receiveBuffer.address(), most);
        if (length == -EAGAIN) {
            return 0;
        }
        if (length < 0) {
            throw sockets.failure(length);
        }
        if (length == 0) {
            throw new IOException("the server closed connection " + id + "; is it " + shared.spec.serverKind()
                    + ", and still running?");
        }
        Replies replies = shared.replies;
        if (replies == null) {
            check(length, sentBytes, shared.pattern.mismatch(origin + receivedBytes, shared.receiveBuffer, 0, length));
            receivedBytes += length;
        } else {
            takeReplies(replies, length);
        }
        return length;
    }

    @Override
    boolean hasAnswer() {
        if (answered == admitted) {
            return false;
        }
        return shared.replies == null
                ? receivedBytes >= answeredBytes + sizeOf(answered)
                : replyCounts[(int) (answered % replyCounts.length)] == shared.spec.fanOut();
    }

    @Override
    long takeAnswer() {
        answeredBytes += sizeOf(answered);
        if (replyCounts.length > 0) {
            replyCounts[(int) (answered % replyCounts.length)] = 0;
        }
        return super.takeAnswer();
    }

    private void takeReplies(Replies replies, int length) throws IOException {
        int from = Math.min(greetingUnechoed, length);
        if (from > 0) {
            long offset = (long) Replies.GREETING_BYTES - greetingUnechoed;
            check(
                    0,
                    receivedBytes,
                    MemorySegment.mismatch(greeting(), offset, offset + from, shared.receiveBuffer, 0, from));
            greetingUnechoed -= from;
        }
        long replyBytes = shared.spec.replyBytes();
        long expectedBytes = requester.sentBytes / shared.spec.payloadBytes() * replyBytes;
        check(
                length - from,
                expectedBytes,
                replies.mismatch(origin, receivedBytes, shared.receiveBuffer, from, length));
        long request = receivedBytes / replyBytes;
        receivedBytes += length - from;
        for (; request < receivedBytes / replyBytes; request++) {
            requester.replyCounts[(int) (request % requester.replyCounts.length)]++;
        }
    }

    /** @param wrong the index of the first wrong byte among those just received, or -1 */
    private void check(int length, long expectedBytes, long wrong) throws IOException {
        if (receivedBytes + length > expectedBytes) {
            throw new IOException("connection " + id + " got back more bytes than it asked for; is this "
                    + shared.spec.serverKind() + "?");
        }
        if (wrong >= 0) {
            throw new IOException("connection " + id + " got back a wrong byte at position " + (receivedBytes + wrong)
                    + "; the server corrupts data or is not " + shared.spec.serverKind());
        }
    }

    /** Returns how much the socket took. */
    private long send(long address, long length) throws IOException {
        long sent = sockets.send(fd, address, length);
        if (sent == -EAGAIN) {
            socketFull = true;
        } else if (sent < 0) {
            throw sockets.failure(sent);
        }
        return Math.max(sent, 0);
    }

    /** A connection that replaces another joins a new group, since the server may not have left the old one yet. */
    private MemorySegment greeting() {
        long generation = reconnectAfter == Long.MAX_VALUE ? 0 : reconnectAfter;
        shared.greeting.set(
                GROUP, 0, (int) (shared.firstGroup + requester.token + generation * shared.spec.connections()));
        return shared.greeting;
    }

    @Override
    void connect() throws IOException {
        super.connect();
        long allowed = shared.spec.requestsPerConnection();
        reconnectAfter = allowed == Long.MAX_VALUE ? allowed : answered + allowed;
        greetingUnsent = shared.replies == null ? 0 : Replies.GREETING_BYTES;
        greetingUnechoed = greetingUnsent;
    }

    private int sizeOf(long request) {
        return shared.sizes[(int) (origin + request) & (shared.sizes.length - 1)];
    }
}
