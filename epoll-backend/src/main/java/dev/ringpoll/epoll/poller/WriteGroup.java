package dev.ringpoll.epoll.poller;

import dev.ringpoll.epoll.EpollCounter;
import dev.ringpoll.spi.Processor;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The small writes of a processor's present pass, which are sent together when it ends. Only the processor's holder
 * uses it, apart from {@link #isSending} and {@link #isWorthWaitingFor}.
 */
final class WriteGroup {
    /** A smaller group saves less than it costs to park its writers. */
    private static final int MIN_WRITES = 8;

    /** More than the turns of a pass, as a rule. Beyond it, writers send at once. */
    private static final int MAX_WRITES = 1024;

    private final Processor processor;
    /** Null if the sends are plain system calls. */
    private final @Nullable Batcher batcher;

    private final GroupedWrite[] writes = new GroupedWrite[MAX_WRITES];
    private int size;

    /**
     * Writes that have ended, and whose writers are still parked. The first {@code overdue} are of the pass before
     * last.
     */
    private final GroupedWrite[] ended = new GroupedWrite[2 * MAX_WRITES];

    private int endedCount;
    private int overdue;

    private volatile boolean sending;

    WriteGroup(Processor processor, @Nullable Batcher batcher) {
        this.processor = processor;
        this.batcher = batcher;
    }

    /**
     * Whether one more writer should wait: enough others may join it, and the pass will end soon. Below saturation its
     * next request is far off, so that the wait would be a second park. Only a hint.
     */
    boolean isWorthWaitingFor() {
        return size + 1 + processor.runnable() >= MIN_WRITES && processor.isSaturated() && processor.hasQuickTurns();
    }

    /** Whether it would save this many backlogs anything. They are sent together in any case. */
    boolean takesBacklogs(int count) {
        return batcher != null && count >= MIN_WRITES && !isFull();
    }

    boolean isFull() {
        return size == MAX_WRITES;
    }

    void add(GroupedWrite write) {
        writes[size++] = write;
    }

    /** Whether there is nothing to send and nobody to wake. */
    boolean isEmpty() {
        return size == 0 && endedCount == 0;
    }

    /** Called by any thread. */
    boolean isSending() {
        return sending;
    }

    /** Sends every write. {@link #wakeWriters} must come before the next call. */
    void send() {
        if (size == 0) {
            return;
        }
        sending = true;
        try {
            int count = dropWithdrawn();
            processor.count(EpollCounter.GROUPED_WRITES, count);
            processor.count(EpollCounter.WRITE_GROUPS, 1);
            if (batcher != null) {
                batcher.send(processor, writes, count);
            }
            for (int i = 0; i < count; i++) {
                writes[i].sendIfNotTried();
            }
            for (int i = 0; i < count; i++) {
                finish(writes[i]);
            }
        } finally {
            Arrays.fill(writes, 0, size, null);
            size = 0;
            sending = false;
        }
    }

    /**
     * Called after the poll that follows {@link #send}. A writer whose peer has not answered yet would only park again,
     * in its read. While there is other work it stays parked until the next poll, and so one wake-up serves both of its
     * calls.
     */
    void wakeWriters() {
        int kept = 0;
        for (int i = 0; i < endedCount; i++) {
            GroupedWrite write = ended[i];
            if (i >= overdue && write.awaitsPeer()) {
                ended[kept++] = write;
            } else {
                write.wake();
            }
        }
        if (!processor.hasRunnable()) {
            for (int i = 0; i < kept; i++) {
                ended[i].wake();
            }
            kept = 0;
        }
        Arrays.fill(ended, kept, endedCount, null);
        endedCount = kept;
        overdue = kept;
    }

    private void finish(GroupedWrite write) {
        if (write.finish(processor)) {
            ended[endedCount++] = write;
        }
    }

    /** Moves the other writes to the front, and returns how many they are. */
    private int dropWithdrawn() {
        int kept = 0;
        for (int i = 0; i < size; i++) {
            GroupedWrite write = writes[i];
            if (write.isWithdrawn()) {
                finish(write);
            } else {
                writes[kept++] = write;
            }
        }
        return kept;
    }
}
