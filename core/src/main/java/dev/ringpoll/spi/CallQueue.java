package dev.ringpoll.spi;

import java.util.LinkedHashSet;
import java.util.SequencedSet;
import java.util.concurrent.locks.LockSupport;

/**
 * The threads that wait for a {@link Side}, in order of arrival. Leaving takes constant time, where the JDK's locks walk
 * their whole queue for each waiter that is interrupted. Guarded by the side's monitor.
 */
final class CallQueue {
    private final SequencedSet<Thread> threads = new LinkedHashSet<>();

    void join() {
        threads.add(Thread.currentThread());
    }

    /** Returns whether nobody is left. */
    boolean leave() {
        threads.remove(Thread.currentThread());
        return threads.isEmpty();
    }

    void wake(boolean all) {
        if (all) {
            threads.forEach(LockSupport::unpark);
        } else if (!threads.isEmpty()) {
            LockSupport.unpark(threads.getFirst());
        }
    }
}
