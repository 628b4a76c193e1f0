package dev.ringpoll.spi;

import static dev.ringpoll.linux.Abi.MADV_HUGEPAGE;
import static dev.ringpoll.linux.Abi.SYS_madvise;

import dev.ringpoll.Counter;
import dev.ringpoll.jdk.OptionalModules;
import dev.ringpoll.linux.MappedSlabs;
import dev.ringpoll.linux.Syscalls;
import dev.ringpoll.pool.Buffer;
import dev.ringpoll.pool.BufferPool;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A runtime's pool of native buffers, with a cache for each processor and one for all threads that are on none. */
public final class Buffers {
    private static final int SMALLEST_BYTES = 256;
    private static final int LARGEST_POOLED_BYTES = 4 << 20;

    private final Processors processors;
    private final BufferPool pool = BufferPool.builder()
            .sizeClasses(IntStream.iterate(SMALLEST_BYTES, bytes -> bytes <= LARGEST_POOLED_BYTES, bytes -> 4 * bytes)
                    .toArray())
            .allocator(new MappedSlabs())
            .build();
    private final TrimmedCache[] caches;
    private final TrimmedCache externalCache = new TrimmedCache(pool.newCache(), this::trimExternalLater);
    /** Whoever sets this owns the external cache. No thread waits for it. */
    private final AtomicBoolean externalBusy = new AtomicBoolean();

    public Buffers(Processors processors) {
        this.processors = processors;
        this.caches = IntStream.range(0, processors.size())
                .mapToObj(processors::get)
                .map(owner -> new TrimmedCache(pool.newCache(), trim -> owner.schedule(Poller.TRIM_NANOS, trim)))
                .toArray(TrimmedCache[]::new);
    }

    /**
     * A buffer of at least this size: from the pool if possible, and otherwise unpooled. The caller holds no processor.
     */
    public Buffer borrow(int bytes) {
        if (bytes > LARGEST_POOLED_BYTES) {
            Buffer large = pool.unpooled(bytes);
            // Fresh memory that is used once costs more to fault in by small pages than to fill.
            Syscalls.call(SYS_madvise, large.address(), bytes, MADV_HUGEPAGE);
            return large;
        }
        Buffer buffer = tryBorrow(bytes);
        if (buffer != null) {
            return buffer;
        }
        countFallback();
        return pool.unpooled(bytes);
    }

    /** A buffer from the cache of a processor that the caller holds, or null if the pool has none. */
    public @Nullable Buffer tryBorrow(Processor held, int bytes) {
        return caches[held.index()].acquire(bytes);
    }

    /** Counts, and reports to the flight recorder, a call that found no pool buffer. The caller holds no processor. */
    public void countFallback() {
        processors.count(Counter.FALLBACKS, 1);
        if (OptionalModules.HAS_JFR) {
            new EmptyPoolEvent().commit();
        }
    }

    public BufferPool pool() {
        return pool;
    }

    private @Nullable Buffer tryBorrow(int bytes) {
        Processor held = processors.enter();
        if (held == null) {
            return tryBorrowExternal(bytes);
        }
        try {
            return tryBorrow(held, bytes);
        } finally {
            held.exit();
        }
    }

    private @Nullable Buffer tryBorrowExternal(int bytes) {
        if (!externalBusy.compareAndSet(false, true)) {
            return null;
        }
        try {
            return externalCache.acquire(bytes);
        } finally {
            externalBusy.set(false);
        }
    }

    private void trimExternalLater(Runnable trim) {
        processors.schedule(Poller.TRIM_NANOS, () -> {
            if (!externalBusy.compareAndSet(false, true)) {
                trimExternalLater(trim);
                return;
            }
            try {
                trim.run();
            } finally {
                externalBusy.set(false);
            }
        });
    }
}
