package dev.ringpoll.epoll.poller;

import dev.ringpoll.epoll.EpollCounter;
import dev.ringpoll.spi.Processor;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The small writes of a processor's present pass, which are sent together when it ends. Only the processor's holder uses it,
 * apart from {@link #isSending} and {@link #isWorthWaitingFor}.
 */
final class WriteGroup {
    /** A larger write costs so much that making it beside others saves nothing. */
    static final int LARGEST_WRITE_BYTES = 4 << 10;

    /** A smaller group saves less than it costs to park its writers. */
    private static final int MIN_WRITES = 8;

    /** More than the turns of a pass, as a rule. Beyond it, writers send at once. */
    private static final int MAX_WRITES = 1024;

    private final Processor processor;
    /** Null if the sends are plain system calls. */
    private final @Nullable Batcher batcher;

    private final GroupedWrite[] writes = new GroupedWrite[MAX_WRITES];
    private int size;

    private volatile boolean sending;

    WriteGroup(Processor processor, @Nullable Batcher batcher) {
        this.processor = processor;
        this.batcher = batcher;
    }

    /** Whether one more writer should wait: enough others may join it, and the pass will end soon. Only a hint. */
    boolean isWorthWaitingFor() {
        return size + 1 + processor.runnable() >= MIN_WRITES && processor.hasQuickTurns();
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

    boolean isEmpty() {
        return size == 0;
    }

    /** Called by any thread. */
    boolean isSending() {
        return sending;
    }

    /** Sends every write, and wakes the writers. */
    void send() {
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
                writes[i].finish(processor);
            }
        } finally {
            Arrays.fill(writes, 0, size, null);
            size = 0;
            sending = false;
        }
    }

    /** Moves the other writes to the front, and returns how many they are. */
    private int dropWithdrawn() {
        int kept = 0;
        for (int i = 0; i < size; i++) {
            GroupedWrite write = writes[i];
            if (write.isWithdrawn()) {
                write.finish(processor);
            } else {
                writes[kept++] = write;
            }
        }
        return kept;
    }
}
