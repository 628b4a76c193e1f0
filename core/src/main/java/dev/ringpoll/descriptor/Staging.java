package dev.ringpoll.descriptor;

import dev.ringpoll.linux.Memory;
import dev.ringpoll.pool.Buffer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Native memory through which one call's bytes pass. Each processor has a little of its own, because borrowing from the
 * pool would cost a small call on a cached file a tenth of its time.
 */
final class Staging implements AutoCloseable {
    static final int KEPT_BYTES = 8 << 10;

    /** Null in a processor's own. */
    private final @Nullable Buffer borrowed;

    /**
     * A processor's own memory, which the collector frees. The first thread to take it allocates it. Guarded by {@code
     * taken}, like the next field.
     */
    private @Nullable MemorySegment own;

    private long address;

    private final AtomicBoolean taken = new AtomicBoolean();

    /** A processor's own. */
    Staging() {
        borrowed = null;
    }

    /** Takes over a buffer. */
    Staging(Buffer buffer) {
        borrowed = buffer;
        address = buffer.address();
    }

    boolean tryTake() {
        if (!taken.compareAndSet(false, true)) {
            return false;
        }
        if (own == null) {
            try {
                own = Arena.ofAuto().allocate(KEPT_BYTES, Memory.CACHE_LINE_BYTES);
                address = own.address();
            } catch (OutOfMemoryError _) {
                // It stays taken: each further try would cost a collection and half a second, and the pool does as
                // well.
                return false;
            }
        }
        return true;
    }

    long address() {
        return address;
    }

    @Override
    public void close() {
        if (borrowed != null) {
            borrowed.release();
        } else {
            taken.set(false);
        }
    }
}
