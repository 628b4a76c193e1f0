package dev.ringpoll.descriptor;

import dev.ringpoll.thread.Parking;
import java.nio.channels.ClosedChannelException;
import java.util.List;
import java.util.function.Supplier;

/** A shutdown hook that keeps the JVM from exiting while a runtime has bytes that were written behind. */
final class ExitFlush extends Thread {
    private final Supplier<List<Pollable>> backlogged;

    /** From then on nothing is written behind, so that other shutdown hooks lose no bytes either. */
    private volatile boolean exiting;

    /** @param backlogged gives the runtime's sockets that have a backlog */
    ExitFlush(Supplier<List<Pollable>> backlogged) {
        super(null, null, "ringpoll-exit", 0, false);
        this.backlogged = backlogged;
    }

    boolean isExiting() {
        return exiting;
    }

    void register() {
        try {
            Runtime.getRuntime().addShutdownHook(this);
        } catch (IllegalStateException alreadyExiting) {
            exiting = true;
        }
    }

    void unregister() {
        try {
            Runtime.getRuntime().removeShutdownHook(this);
        } catch (IllegalStateException alreadyExiting) {
            // The hook runs, and finds no socket.
        }
    }

    @Override
    public void run() {
        exiting = true;
        long giveUpNanos = System.nanoTime() + WriteBehind.PATIENCE.toNanos();
        // Sockets that get a backlog after this look have a writer that waits for it.
        List<Pollable> waiting = backlogged.get();
        for (long pauses = 0; !waiting.isEmpty(); pauses++) {
            if (System.nanoTime() - giveUpNanos > 0) {
                // No call is left to throw from. The JVM prints this, and goes on with its exit.
                throw new IllegalStateException("bytes that were written behind could not be sent before the exit, on "
                        + waiting.stream().map(Pollable::nameInErrors).toList());
            }
            waiting.forEach(ExitFlush::hurry);
            Parking.sleepUninterruptibly(this, Backoff.nanos(pauses));
            waiting = waiting.stream().filter(Pollable::hasBacklog).toList();
        }
    }

    private static void hurry(Pollable socket) {
        try {
            socket.hurryBacklog();
        } catch (ClosedChannelException _) {
            // The thread that is closing the socket does the same.
        }
    }
}
