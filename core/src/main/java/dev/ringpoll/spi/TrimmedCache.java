package dev.ringpoll.spi;

import dev.ringpoll.pool.Buffer;
import dev.ringpoll.pool.BufferCache;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A buffer cache that gives back what it has not used for a while. One thread at a time owns it. */
final class TrimmedCache {
    private final BufferCache cache;
    private final Consumer<Runnable> later;
    private boolean trimScheduled;

    /** @param later has a later owner of the cache run a task, after the time between two trims */
    TrimmedCache(BufferCache cache, Consumer<Runnable> later) {
        this.cache = cache;
        this.later = later;
    }

    @Nullable
    Buffer acquire(int bytes) {
        if (!trimScheduled) {
            scheduleTrim();
        }
        return cache.acquire(bytes);
    }

    private void scheduleTrim() {
        later.accept(this::trim);
        trimScheduled = true;
    }

    private void trim() {
        // If what follows runs out of memory, the next acquire schedules the trim again.
        trimScheduled = false;
        cache.trim();
        if (!cache.isEmpty()) {
            scheduleTrim();
        }
    }
}
