package dev.ringpoll.conformance;

import java.time.Duration;

/** A runtime thread that holds its carrier until it is closed. */
final class Stall implements AutoCloseable {
    private final Task<Void> task;
    private volatile boolean started;
    private volatile boolean released;

    private Stall(Rig rig, Task.Action step) {
        task = rig.run(() -> {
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
        return repeating(rig, Stall::nap);
    }

    /** Returns without waiting for a carrier to run it. */
    static Stall queued(Rig rig) {
        return new Stall(rig, Stall::nap);
    }

    static Stall repeating(Rig rig, Task.Action step) {
        Stall stall = new Stall(rig, step);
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
