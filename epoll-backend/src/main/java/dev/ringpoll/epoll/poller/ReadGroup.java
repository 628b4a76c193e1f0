package dev.ringpoll.epoll.poller;

import dev.ringpoll.pool.Buffer;
import dev.ringpoll.spi.Processor;
import dev.ringpoll.thread.Parking;
import java.util.Arrays;

/**
 * The sockets that one poll found ready, and that its processor reads together before their threads run. Only the
 * processor's holder uses it, apart from {@link #awaitEnd}.
 *
 * <p>It takes no socket's lock. It makes {@code phase} odd, and then leaves out each socket whose reader is running or
 * that is closed. A reader or closer changes the side first and then waits for an even phase. So one of the two always
 * sees the other.
 */
final class ReadGroup {
    /** A smaller group saves less than its copies cost. */
    private static final int MIN_READS = 8;

    /** Copying a larger message once more costs as much as the system call that is saved. */
    static final int BUFFER_BYTES = 1 << 10;

    private static final long PAUSE_NANOS = 20_000;

    private final Processor processor;
    private final Batcher batcher;
    private final SkippingEndpoint[] sockets;
    private final Transfer[] reads;
    private int size;

    /** The store that makes it even publishes what the group has written to its sockets. */
    private volatile int phase;

    ReadGroup(Processor processor, Batcher batcher) {
        this.processor = processor;
        this.batcher = batcher;
        this.sockets = new SkippingEndpoint[EpollInstance.MAX_EVENTS];
        this.reads = new Transfer[EpollInstance.MAX_EVENTS];
    }

    boolean paysFor(int events) {
        return events >= MIN_READS && processor.isSaturated();
    }

    /** Must be followed by {@link #receive}. */
    void begin() {
        nextPhase();
    }

    /** Returns false if there is no memory for it. */
    boolean tryAdd(SkippingEndpoint socket) {
        ReadAhead read;
        Buffer room;
        try {
            read = socket.readAhead();
            room = read.socket.buffers().tryBorrow(processor, BUFFER_BYTES);
        } catch (OutOfMemoryError _) {
            return false;
        }
        if (room == null) {
            return false;
        }
        read.prepare(room);
        sockets[size] = socket;
        reads[size++] = read;
        return true;
    }

    /** Makes the reads, and wakes their threads. */
    void receive() {
        try {
            batcher.receive(processor, reads, size);
            for (int i = 0; i < size; i++) {
                sockets[i].keepBatchedRead();
            }
        } finally {
            nextPhase();
        }
        for (int i = 0; i < size; i++) {
            sockets[i].in.wake();
        }
        Arrays.fill(sockets, 0, size, null);
        Arrays.fill(reads, 0, size, null);
        size = 0;
    }

    /**
     * Waits until the group that is being read, if there is one, has ended. Only threads on other processors ever wait.
     */
    void awaitEnd() {
        int seen = phase;
        while (seen % 2 != 0 && seen == phase) {
            Parking.sleepUninterruptibly(this, PAUSE_NANOS);
        }
    }

    private void nextPhase() {
        int present = phase;
        phase = present + 1;
    }
}
