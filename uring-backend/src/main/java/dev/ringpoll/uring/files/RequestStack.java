package dev.ringpoll.uring.files;

import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Passes requests between threads a batch at a time, with no lock and no allocation. Each has a caller, which bounds them. */
final class RequestStack {
    private final AtomicReference<@Nullable FileRequest> newest = new AtomicReference<>();

    /** Returns whether it was empty, in which case the taker must be told. */
    boolean push(FileRequest request) {
        FileRequest before;
        do {
            before = newest.get();
            request.next = before;
        } while (!newest.compareAndSet(before, request));
        return before == null;
    }

    boolean isEmpty() {
        return newest.get() == null;
    }

    /** Empties the stack. Returns the oldest request, from which {@code next} leads to the others. */
    @Nullable
    FileRequest takeAll() {
        FileRequest oldest = null;
        for (FileRequest request = newest.getAndSet(null); request != null; ) {
            FileRequest older = request.next;
            request.next = oldest;
            oldest = request;
            request = older;
        }
        return oldest;
    }
}
