package dev.ringpoll.experiments.cli;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Turns Ctrl-C or SIGTERM into an interrupt of the opening thread, and holds the JVM until that has tidied up. */
final class GracefulStop implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    private final Thread worker = Thread.currentThread();
    private final CountDownLatch tidied = new CountDownLatch(1);
    private final Thread hook = new Thread(this::interruptAndWait, "ringpoll-stop");

    GracefulStop() {
        Runtime.getRuntime().addShutdownHook(hook);
    }

    @Override
    public void close() {
        tidied.countDown();
        try {
            Runtime.getRuntime().removeShutdownHook(hook);
        } catch (IllegalStateException shuttingDown) {
            // The hook is running, and has just been released.
        }
    }

    private void interruptAndWait() {
        worker.interrupt();
        try {
            if (!tidied.await(PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
                System.err.println("ringpoll: stopping without a report; finished runs are on disk");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
