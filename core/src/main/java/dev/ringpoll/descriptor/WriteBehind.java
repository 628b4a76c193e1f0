package dev.ringpoll.descriptor;

import static dev.ringpoll.linux.Abi.EAGAIN;
import static dev.ringpoll.linux.Abi.EIO;
import static dev.ringpoll.linux.Abi.ETIME;

import dev.ringpoll.jdk.Fields;
import dev.ringpoll.jdk.FullHeap;
import dev.ringpoll.linux.SocketOptionCalls;
import dev.ringpoll.scheduler.PassTask;
import dev.ringpoll.spi.Endpoint;
import dev.ringpoll.spi.Failures;
import dev.ringpoll.spi.Processor;
import dev.ringpoll.spi.Side;
import dev.ringpoll.spi.Span;
import dev.ringpoll.thread.Parking;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A socket's backlog of bytes that writes have accepted and the kernel has yet to take. A writer, which holds the
 * socket's side, adds at the end. The <i>sender</i> takes from the start: at the end of the writer's pass, and then
 * whenever the socket has room. While there is a backlog only the sender sends.
 *
 * <p>A write is accepted only if the socket's send buffer has room for it, and is otherwise made as a plain write. So a
 * backlog leaves at the end of its pass however slowly the peer reads, and neither a close nor the JVM's exit depends on
 * the peer. A backlog still stalls if the kernel is short of memory or has a limit on unsent bytes.
 *
 * <pre>
 * length == 0  No backlog. The writer that raises it queues the sender.
 * length &gt; 0   The sender is queued, sending or {@code stalled}. Only the sender, having sent all, sets it to 0.
 *              On the way it may set RELEASING, to which no write can add.
 * length &lt; 0   A send failed with this negated errno, for good.
 * </pre>
 */
final class WriteBehind extends PassTask implements Endpoint.WriteListener {
    /** How long a close or the JVM's exit waits for a stalled backlog. */
    static final Duration PATIENCE = Duration.ofSeconds(10);

    private static final int MAX_BACKLOG_BYTES = 16 << 10;
    private static final int RELEASING = MAX_BACKLOG_BYTES + 1;

    private static final VarHandle LENGTH = Fields.handle(MethodHandles.lookup(), "length", int.class);
    private static final VarHandle STALLED = Fields.handle(MethodHandles.lookup(), "stalled", boolean.class);

    private final Pollable socket;
    private final ExitFlush exitFlush;
    private final BacklogBytes bytes = new BacklogBytes();
    /** Its store publishes the bytes before it, and passes the sender's fields between threads. */
    private volatile int length;
    /** Set when a send found the socket full. The thread that clears it becomes the sender. */
    private volatile boolean stalled;

    private volatile boolean shut;
    private volatile @Nullable Thread closer;
    /** Whether a call has thrown the failure. */
    private volatile boolean reported;

    /**
     * How much of the send buffer is sure to be free once the backlog is sent. Asking the kernel takes a system call,
     * so the writer counts down from its last answer. A {@link #forgetRoom} that races with a write may be missed.
     */
    private int room;
    /** What the kernel took before the failure and will not deliver. Guarded by the side, or by its being closed. */
    private long droppedBytes;

    /** This and the fields below are accessed only by the sender or, while there is no backlog, by the writer. */
    private final Span unsent = new Span();

    private int sentBytes;
    private long totalSentBytes;
    private int lostBytes;

    /**
     * Set if the backend never tried the last batched send. The next send is then a plain system call, which either
     * works or gives the real error.
     */
    private boolean batchFailed;

    private @Nullable Processor home;

    WriteBehind(Pollable socket, ExitFlush exitFlush) {
        this.socket = socket;
        this.exitFlush = exitFlush;
        // The first use of a VarHandle links it, which allocates. Do that now, since the sender must work on a full
        // heap.
        swapLength(0, 0);
        endStall();
    }

    /**
     * Called with the side begun. Takes all of the span, or returns false with no backlog left: the caller then sends
     * it.
     */
    boolean add(Span from) throws IOException {
        if (!tryAdd(from)) {
            awaitSent("write");
            if (!tryAdd(from)) {
                return false;
            }
        }
        // A shutdown or the JVM's exit sets its flag and then checks for a backlog, so if it missed these bytes, this
        // thread sees the flag.
        if (isOff()) {
            socket.out().wrote(from.remaining());
            awaitSent("write", from.remaining());
        }
        return true;
    }

    private boolean isOff() {
        return shut || exitFlush.isExiting();
    }

    private boolean tryAdd(Span from) {
        int count = from.remaining();
        if (count == 0 || count > Endpoint.SMALL_WRITE_BYTES || from.isMapped() || isOff()) {
            return false;
        }
        for (int held = length; held != 0; held = length) {
            if (held < 0 || held + count > MAX_BACKLOG_BYTES || !takeRoom(held, count)) {
                return false;
            }
            bytes.put(from, held, socket.scheduler);
            if (swapLength(held, held + count)) {
                return true;
            }
        }
        // A thread on no processor has no pass whose end it could wait for.
        Processor processor = socket.scheduler.enter();
        if (processor == null) {
            return false;
        }
        try {
            if (!takeRoom(0, count)) {
                return false;
            }

            bytes.put(from, 0, socket.scheduler);
            length = count;
            runAfterPass(processor);
            return true;
        } finally {
            processor.exit();
        }
    }

    /**
     * @param held the backlog's length, read before this call so that the kernel's answer cannot miss any of its bytes
     */
    private boolean takeRoom(int held, int count) {
        int cost = SendQueue.cost(count, held == 0);
        if (room < cost) {
            room = SendQueue.room(socket.fd()) - SendQueue.cost(held, held > 0);
        }
        if (room < cost) {
            return false;
        }
        room -= cost;
        return true;
    }

    /** Makes the next write ask the kernel for the room. */
    void forgetRoom() {
        room = 0;
    }

    boolean hasBacklog() {
        return length > 0;
    }

    /** Whether there is neither a backlog nor a failure. */
    boolean isClear() {
        return length == 0;
    }

    /** Called with the side begun. Returns once the kernel has every byte. */
    void awaitSent(String operation) throws IOException {
        awaitSent(operation, 0);
    }

    /** @param ownBytes how many of the backlog's bytes are this call's, and so not among those of earlier writes */
    private void awaitSent(String operation, int ownBytes) throws IOException {
        while (length > 0) {
            socket.out().await();
        }
        if (length < 0) {
            droppedBytes = SendQueue.droppedBytes(socket, false);
            throw failure(operation, ownBytes);
        }
    }

    /**
     * Called with the side begun and no backlog, when the writer's own send has found the connection broken. Adds to
     * the writer's exception what earlier writes have lost.
     */
    void failedDirectly(int error, IOException failure) {
        // Once the side is closed, the descriptor's number may have been reused.
        if (!shut && !socket.out().isClosed()) {
            length = error;
            reported = true;
            Failures.addUnsent(
                    failure, Math.max(0, SendQueue.droppedBytes(socket, false) - Failures.bytesWritten(failure)));
        }
    }

    /** Counts what the writer sent by itself. */
    void sentDirectly(int count) {
        totalSentBytes += count;
        room = Math.max(0, room - SendQueue.cost(count, true));
    }

    /** From now on writes go to the kernel, which can then refuse them. */
    void shut() {
        shut = true;
    }

    /**
     * Tries a stalled backlog again now, where it would wait for much of the send buffer to be free. The caller keeps
     * the descriptor open.
     */
    void hurry() {
        if (stalled) {
            SendQueue.liftLimitOnUnsentBytes(socket.fd());
            resume();
        }
    }

    /** Called by the closing thread once no call is running. Returns when the backlog is sent, or has been given up. */
    void finish() {
        long giveUpNanos = System.nanoTime() + PATIENCE.toNanos();
        boolean interrupted = false;
        closer = Thread.currentThread();
        for (long retries = 0; length > 0; ) {
            if (!stalled) {
                interrupted |= Parking.parkUninterruptibly(socket);
            } else if (retries == 0 || !shouldGiveUp(giveUpNanos)) {
                Parking.sleepUninterruptibly(socket, Backoff.nanos(retries++));
                hurry();
            } else if (endStall()) {
                // As after a plain write that timed out, the peer gets what the kernel has, and then the end.
                fail(-ETIME);
            }
        }
        if (length < 0) {
            droppedBytes = SendQueue.droppedBytes(socket, true);
        }
        closer = null;
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** Called by the closing thread. */
    void throwIfUnreported() throws IOException {
        if (length < 0 && !reported) {
            throw failure("close", 0);
        }
    }

    @Override
    protected void run(Processor held, int batch) {
        int end = length;
        unsent.set(bytes.array(), sentBytes, end - sentBytes);
        socket.beginSend();
        int result = 0;
        try {
            if (!batchFailed && socket.endpoint.writeInBatch(held, batch, unsent, this)) {
                return;
            }
            result = socket.tryWrite(unsent);
        } catch (OutOfMemoryError _) {
            // Nothing was sent, and the next pass tries again.
        }
        written(held, result);
    }

    @Override
    public void written(Processor held, int result) {
        socket.endSend(result);
        unsent.clear();
        batchFailed = result == 0;
        if (result == -EAGAIN) {
            awaitRoom(held);
            return;
        }
        if (result < 0) {
            fail(result);
            return;
        }
        totalSentBytes += result;
        int end = sentBytes + result;
        sentBytes = 0;

        if (tryEndBacklog(end)) {
            wakeWaiters();
        } else {
            sentBytes = end;
            // The writer allowed for one packet, and this backlog takes another.
            forgetRoom();
            runAfterPass(held);
        }
    }

    /** Returns false if a write has added to the bytes that were sent. */
    private boolean tryEndBacklog(int sent) {
        if (!bytes.isLarge()) {
            return swapLength(sent, 0);
        }
        if (!swapLength(sent, RELEASING)) {
            return false;
        }
        bytes.release();
        length = 0;
        return true;
    }

    private boolean swapLength(int expected, int next) {
        return LENGTH.compareAndSet(this, expected, next);
    }

    /** Returns whether the caller has become the sender. */
    private boolean endStall() {
        return STALLED.compareAndSet(this, true, false);
    }

    private void awaitRoom(Processor held) {
        Side out = socket.out();
        try {
            // Readiness may be from before the send, so it is cleared and the send tried once more.
            if (out.isReady()) {
                out.clearReady();
                runAfterPass(held);
                return;
            }
            out.onReady(this::resume);
            socket.endpoint.notifyWhenReady(out);
        } catch (OutOfMemoryError _) {
            runAfterPass(held);
            return;
        } catch (IOException cannotPoll) {
            fail(-EIO);
            return;
        }
        home = held;
        // The poller sets READY and then reads this flag, so at least one of the two threads sees the other's store.
        stalled = true;
        if (out.isReady() && endStall()) {
            runAfterPass(held);
        }
        LockSupport.unpark(closer);
    }

    /** Called by any thread. */
    private void resume() {
        if (!stalled || !endStall()) {
            return;
        }
        Processor processor = Objects.requireNonNull(home);
        while (true) {
            try {
                processor.post(() -> runAfterPass(processor));
                return;
            } catch (OutOfMemoryError _) {
                FullHeap.pause();
            }
        }
    }

    private boolean shouldGiveUp(long giveUpNanos) {
        return socket.out().isPastDeadline()
                || System.nanoTime() - giveUpNanos > 0
                || SocketOptionCalls.resetsOnClose(socket.fd());
    }

    private void fail(int error) {
        int held;
        do {
            held = length;
            lostBytes = held - sentBytes;
        } while (!swapLength(held, error));
        bytes.release();
        wakeWaiters();
    }

    private void wakeWaiters() {
        socket.out().wake();
        LockSupport.unpark(closer);
    }

    private IOException failure(String operation, int ownBytes) {
        long unsentBytes = Math.max(0, lostBytes + droppedBytes - ownBytes);
        IOException failure = Failures.unsent(operation, socket, totalSentBytes - droppedBytes, unsentBytes, length);
        reported = true;
        return failure;
    }
}
