package dev.ringpoll.conformance;

import dev.ringpoll.Counter;
import java.time.Duration;
import java.util.concurrent.ThreadFactory;

/** A runtime thread that holds its carrier until it is closed. */
final class Stall implements AutoCloseable {
    private final Task<Void> task;
    private volatile boolean started;
    private volatile boolean released;

    private Stall(ThreadFactory threads, Task.Action step) {
        task = Task.run(threads, () -> {
            started = true;
            while (!released) {
                step.run();
            }
        });
    }

    static Stall spinning(Rig rig) {
        return repeating(rig, Thread::onSpinWait);
    }

    static Stall pinned(Rig rig) {
        return pinned(rig.io.threadFactory());
    }

    static Stall pinned(ThreadFactory threads) {
        return started(new Stall(threads, Stall::nap));
    }

    /** Returns without waiting for a carrier to run it. */
    static Stall queued(Rig rig) {
        return new Stall(rig.io.threadFactory(), Stall::nap);
    }

    static Stall repeating(Rig rig, Task.Action step) {
        return started(new Stall(rig.io.threadFactory(), step));
    }

    /** A thread that holds its carrier until a processor has been handed off, while the caller goes on. */
    static Task<Void> untilHandoff(Rig rig) {
        return Task.run(rig.io.threadFactory(), () -> {
            long before = rig.count(Counter.HANDOFFS);
            // The turn may have lost its processor already, or the runtime may close.
            for (int naps = 0; naps < 100 && rig.count(Counter.HANDOFFS) == before; naps++) {
                Libc.sleepPinned(Duration.ofMillis(2));
            }
        });
    }

    private static Stall started(Stall stall) {
        Wait.until("the stall has a carrier", stall::hasStarted);
        return stall;
    }

    boolean hasStarted() {
        return started;
    }

    void release() {
        released = true;
    }

    @Override
    public void close() {
        release();
        task.get();
    }

    private static void nap() {
        Libc.sleepPinned(Duration.ofMillis(20));
    }
}
