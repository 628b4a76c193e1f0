package dev.ringpoll.scheduler;

import dev.ringpoll.linux.Memory;
import dev.ringpoll.pool.Buffer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Native memory through which one call's bytes pass. Each carrier has a little of its own, because borrowing from the pool
 * would cost a small call on a cached file a tenth of its time.
 */
public final class Staging implements AutoCloseable {
    static final int CARRIER_BYTES = 8 << 10;

    /** Null in a carrier's own. */
    private final @Nullable Buffer borrowed;

    /**
     * A carrier's own memory, which the collector frees. The first thread to take it allocates it, since that takes a
     * lock which the thread that starts a carrier must not wait for. Guarded by {@code taken}, like the next field.
     */
    private @Nullable MemorySegment own;

    private long address;

    /** Set only by the thread that the carrier has mounted, and cleared by that thread from wherever it is by then. */
    private volatile boolean taken;

    /** A carrier's own. */
    Staging() {
        borrowed = null;
    }

    /** Takes over a buffer. */
    public Staging(Buffer buffer) {
        borrowed = buffer;
        address = buffer.address();
    }

    boolean tryTake() {
        if (taken) {
            return false;
        }
        taken = true;
        if (own == null) {
            try {
                own = Arena.ofAuto().allocate(CARRIER_BYTES, Memory.CACHE_LINE_BYTES);
                address = own.address();
            } catch (OutOfMemoryError _) {
                // It stays taken: each further try would cost a collection and half a second, and the pool does as
                // well.
                return false;
            }
        }
        return true;
    }

    public long address() {
        return address;
    }

    @Override
    public void close() {
        if (borrowed != null) {
            borrowed.release();
        } else {
            taken = false;
        }
    }
}
