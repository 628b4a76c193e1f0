package dev.ringpoll;

import dev.ringpoll.spi.Parking;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a descriptor's number from being closed, and so reused, under a call that holds no side's lock. It is the
 * reference count in Go's {@code fdMutex}.
 */
final class Lifetime {
    private static final int CLOSED = Integer.MIN_VALUE;

    /** The calls under way, plus CLOSED. Once CLOSED is set the count only falls. */
    private final AtomicInteger state = new AtomicInteger();

    /** Written before the closer reads the count, and read after the last call lowers it. */
    private volatile @Nullable Thread closer;

    boolean tryAcquire() {
        return state.getAndUpdate(calls -> calls < 0 ? calls : calls + 1) >= 0;
    }

    void release() {
        if (state.decrementAndGet() == CLOSED) {
            LockSupport.unpark(closer);
        }
    }

    boolean isOpen() {
        return state.get() >= 0;
    }

    void close() {
        state.getAndUpdate(calls -> calls | CLOSED);
    }

    /** After {@link #close}, from one thread at a time. */
    void awaitIdle() {
        closer = Thread.currentThread();
        Parking.until(this, () -> state.get() == CLOSED);
        closer = null;
    }
}
