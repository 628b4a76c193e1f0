package dev.ringpoll.conformance;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;

/** A thread together with its outcome. */
final class Task<T> {
    interface Body<T> {
        T call() throws Throwable;
    }

    interface Action {
        void run() throws Throwable;
    }

    final Thread thread;
    private final CompletableFuture<T> outcome = new CompletableFuture<>();

    Task(ThreadFactory threads, Body<T> body) {
        thread = threads.newThread(() -> {
            try {
                outcome.complete(body.call());
            } catch (Throwable e) {
                outcome.completeExceptionally(e);
            }
        });
        thread.start();
    }

    static Task<Void> run(ThreadFactory threads, Action action) {
        return new Task<>(threads, () -> {
            action.run();
            return null;
        });
    }

    /** For peers, which must make progress whatever the runtime does. */
    static Task<Void> outside(Action action) {
        return run(Thread.ofPlatform().daemon().factory(), action);
    }

    static void joinAll(List<? extends Task<?>> tasks) {
        tasks.forEach(Task::get);
    }

    T get() {
        return get(Wait.PATIENCE);
    }

    T get(Duration limit) {
        Throwable failure = await(limit);
        if (failure != null) {
            throw new AssertionError(failure.toString(), failure);
        }
        return outcome.join();
    }

    /** What the body threw, or null. */
    Throwable failure() {
        return await(Wait.PATIENCE);
    }

    boolean endsWithin(Duration limit) {
        try {
            return thread.join(limit);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    boolean isDone() {
        return outcome.isDone();
    }

    /** Waits until the thread is parked. */
    Task<T> blocked() {
        if (!isParked()) {
            Wait.until("the call blocks", () -> isDone() || isParked());
        }
        if (isDone()) {
            throw new AssertionError("expected to block, but ended with " + get());
        }
        return this;
    }

    private boolean isParked() {
        Thread.State state = thread.getState();
        return (state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING)
                && LockSupport.getBlocker(thread) != null;
    }

    private Throwable await(Duration limit) {
        try {
            outcome.get(limit.toMillis(), TimeUnit.MILLISECONDS);
            return null;
        } catch (ExecutionException e) {
            return e.getCause();
        } catch (TimeoutException | InterruptedException e) {
            AssertionError stuck = new AssertionError(
                    "still " + thread.getState() + " after " + limit + " on " + LockSupport.getBlocker(thread), e);
            stuck.setStackTrace(thread.getStackTrace());
            throw stuck;
        }
    }
}
