package dev.ringpoll.jdk;

import java.util.Queue;
import java.util.concurrent.locks.LockSupport;

/** Steps that cannot be given up wait for a full heap to have room again, as the JDK's own scheduler does. */
public final class FullHeap {
    private static final long PAUSE_NANOS = 10_000_000;

    private FullHeap() {}

    /** Called between an {@link OutOfMemoryError} and the next try. It allocates nothing. */
    public static void pause() {
        // A virtual thread's timed park needs the heap. Its next failure takes a full collection, which is pause
        // enough.
        if (!Thread.currentThread().isVirtual()) {
            LockSupport.parkNanos(PAUSE_NANOS);
        }
    }

    public static <T> void add(Queue<T> queue, T element) {
        while (true) {
            try {
                queue.add(element);
                return;
            } catch (OutOfMemoryError _) {
                pause();
            }
        }
    }
}
