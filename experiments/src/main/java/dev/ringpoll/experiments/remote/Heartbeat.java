package dev.ringpoll.experiments.remote;

import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Each side sends an empty message now and then, so that the other can tell a long trial from a cut cable. */
final class Heartbeat {
    /** Begins each line between the two sides. Other lines are the messages of a shell or of {@code ssh}. */
    static final String MARK = "~ringpoll~";

    private static final long INTERVAL_SECONDS = 2;

    private Heartbeat() {}

    /** Repeats the task on a thread of its own, until that is shut down or the task throws. */
    static ScheduledExecutorService start(Runnable task) {
        ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor(
                Thread.ofPlatform().name("heartbeat").daemon().factory());
        var _ = thread.scheduleWithFixedDelay(task, INTERVAL_SECONDS, INTERVAL_SECONDS, TimeUnit.SECONDS);
        return thread;
    }
}
