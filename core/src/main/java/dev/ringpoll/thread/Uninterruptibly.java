package dev.ringpoll.thread;

/** Runs the waits of a closing runtime, which an interrupt must not end. An interrupt is kept for afterwards. */
public final class Uninterruptibly {
    /** A wait that an interrupt ends. */
    @FunctionalInterface
    public interface Wait {
        void run() throws InterruptedException;
    }

    private Uninterruptibly() {}

    public static void await(Wait wait) {
        boolean interrupted = false;
        while (true) {
            try {
                wait.run();
                break;
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
