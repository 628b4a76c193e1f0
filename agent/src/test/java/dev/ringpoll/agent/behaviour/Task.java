package dev.ringpoll.agent.behaviour;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;

/** A thread, and what it returns or throws. */
public record Task<T>(Thread thread, FutureTask<T> result) {
    public static <T> Task<T> start(Callable<T> body) {
        return start(Thread.ofVirtual(), body);
    }

    public static <T> Task<T> start(Thread.Builder threads, Callable<T> body) {
        FutureTask<T> result = new FutureTask<>(body);
        return new Task<>(threads.start(result), result);
    }

    /** Returns once the thread waits. */
    public static <T> Task<T> parked(Callable<T> body) {
        Task<T> task = start(body);
        await().pollInSameThread()
                .pollInterval(Duration.ofMillis(1))
                .until(() -> task.thread.getState().name().endsWith("WAITING"));
        return task;
    }

    public T get() throws Exception {
        try {
            return result.get(60, TimeUnit.SECONDS);
        } catch (ExecutionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw (Exception) e.getCause();
        }
    }
}
