package dev.ringpoll.thread;

import dev.ringpoll.jdk.Trampoline;
import java.io.IOException;
import java.util.concurrent.FutureTask;

/** Runs a step of the start-up on a platform thread of its own, which has ended when the step returns. */
public final class OwnThread {
    /** The step. */
    @FunctionalInterface
    public interface Step<T> {
        T run() throws IOException;
    }

    private OwnThread() {}

    /** Throws what the step throws. An interrupt is kept for afterwards. */
    public static <T> T call(Step<T> step) throws IOException {
        FutureTask<T> task = new FutureTask<>(step::run);
        Thread thread = Thread.ofPlatform().name("ringpoll-start").unstarted(task);
        try {
            thread.start();
        } catch (OutOfMemoryError e) {
            throw new IOException("cannot start a thread; raise the thread limit (ulimit -u)", e);
        }
        Uninterruptibly.await(thread::join);
        if (task.state() == FutureTask.State.SUCCESS) {
            return task.resultNow();
        }
        if (task.exceptionNow() instanceof IOException failure) {
            throw failure;
        }
        throw Trampoline.unchecked(task.exceptionNow());
    }
}
