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

    static Stall spinning(RuntimeFixture fixture) {
        return repeating(fixture, Thread::onSpinWait);
    }

    static Stall pinned(RuntimeFixture fixture) {
        return pinned(fixture.io.threadFactory());
    }

    static Stall pinned(ThreadFactory threads) {
        return started(new Stall(threads, Stall::nap));
    }

    /** Returns without waiting for a carrier to run it. */
    static Stall queued(RuntimeFixture fixture) {
        return new Stall(fixture.io.threadFactory(), Stall::nap);
    }

    static Stall repeating(RuntimeFixture fixture, Task.Action step) {
        return started(new Stall(fixture.io.threadFactory(), step));
    }

    /** A thread that holds its carrier until a processor has been handed off, while the caller goes on. */
    static Task<Void> untilHandoff(RuntimeFixture fixture) {
        return Task.run(fixture.io.threadFactory(), () -> {
            long before = fixture.count(Counter.HANDOFFS);
            // The turn may have lost its processor already, or the runtime may close.
            for (int naps = 0; naps < 100 && fixture.count(Counter.HANDOFFS) == before; naps++) {
                Libc.sleepPinned(Duration.ofMillis(2));
            }
        });
    }

    /** Like {@link #untilHandoff}, but the thread ends, and so frees its carrier, just as the new one takes over. */
    static Task<Void> endingAtHandoff(RuntimeFixture fixture) {
        return Task.run(fixture.io.threadFactory(), () -> {
            long before = fixture.count(Counter.HANDOFFS);
            long giveUpNanos = System.nanoTime() + 100_000_000;
            while (fixture.count(Counter.HANDOFFS) == before && System.nanoTime() - giveUpNanos < 0) {
                Thread.onSpinWait();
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
