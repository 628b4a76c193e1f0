package dev.ringpoll.scheduler;

import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Keeps a wake-up from being lost or sent twice. The sleeper announces itself and then looks for work once more; a
 * waker publishes its work and then claims the flag. Both steps are volatile on both sides, so one sees the other.
 */
final class SleepFlag {
    private final AtomicBoolean sleeping = new AtomicBoolean();

    void announce() {
        sleeping.set(true);
    }

    /** True for exactly one caller after each announcement. A waker that gets true must wake the sleeper. */
    boolean claim() {
        return sleeping.get() && sleeping.compareAndSet(true, false);
    }

    boolean isSet() {
        return sleeping.get();
    }
}
