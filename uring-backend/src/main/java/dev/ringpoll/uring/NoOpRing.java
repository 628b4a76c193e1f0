package dev.ringpoll.uring;

import dev.ringpoll.BackendUnavailableException;
import dev.ringpoll.uring.kernel.Queues;
import java.util.Objects;

/** A ring that runs only no-ops, to measure what a batch costs apart from any I/O. For one thread at a time. */
public final class NoOpRing implements AutoCloseable {
    private final Queues queues;
    private final int entries;
    private boolean closed;

    public NoOpRing(int entries) throws BackendUnavailableException {
        this.entries =
                UringBackend.builder().sqEntries(entries).build().sizes(1).sqEntries();
        this.queues = new Queues(entries, entries, RingMode.COOPERATIVE);
    }

    /** Submits this many no-ops in one system call, and returns how many completed. */
    public int run(int batch) {
        if (closed) {
            throw new IllegalStateException("the ring is closed");
        }
        Objects.checkIndex(batch - 1, entries);
        for (int i = 0; i < batch; i++) {
            queues.nextEntry().fillNoOp();
            queues.commit();
        }
        queues.publish();
        queues.enter(0, 0);
        return queues.completions.reap((userData, result, flags) -> {});
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            queues.close();
        }
    }
}
