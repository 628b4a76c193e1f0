package dev.ringpoll.jdk;

import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One trial of the JDK's scheduler hook. The hook is internal, so a JDK may keep its signature and change what it does.
 * The check acts as the scheduler for one virtual thread, through a start, a yield and a park.
 */
final class HookCheck {
    private enum Step {
        START("starts"),
        YIELD("yields"),
        UNPARK("is unparked");

        final String verb;

        Step(String verb) {
            this.verb = verb;
        }
    }

    private record Progress(Step step, Thread carrier) {}

    private final Function<Executor, ThreadFactory> hook;
    private final Supplier<Thread> currentCarrier;
    private final BlockingQueue<Runnable> runQueue = new LinkedBlockingQueue<>();

    /** Written by the carrier. */
    private volatile Step expected = Step.START;

    /** Written by the virtual thread. */
    private volatile @Nullable Progress progress;

    /** Written by whichever of the two threads fails. */
    private volatile @Nullable Throwable failure;

    HookCheck(Function<Executor, ThreadFactory> hook, Supplier<Thread> currentCarrier) {
        this.hook = hook;
        this.currentCarrier = currentCarrier;
    }

    /** Throws UnsupportedOperationException unless the hook works. An interrupt does not end it, and stays set. */
    void run(Duration timeout) {
        // The caller cannot be the carrier: it may be virtual itself, and a faulty hook could block it for ever.
        Thread carrier = Thread.ofPlatform()
                .name("ringpoll-hook-check")
                .daemon()
                .inheritInheritableThreadLocals(false)
                .start(this::carry);
        if (!joinUninterruptibly(carrier, timeout)) {
            carrier.interrupt();
            throw refusal(
                    "a virtual thread that " + expected.verb + " did not run on its scheduler within "
                            + timeout.toMillis() + " ms",
                    null);
        }
        Throwable cause = failure;
        if (cause instanceof VirtualMachineError error) {
            // A lack of memory or threads says nothing about the JDK.
            throw error;
        }
        if (cause != null) {
            throw refusal(
                    cause instanceof UnsupportedOperationException ? cause.getMessage() : cause.toString(), cause);
        }
    }

    private void carry() {
        try {
            Thread virtual = hook.apply(runQueue::add).newThread(this::yieldAndPark);
            virtual.start();
            runStep(Step.START);
            runStep(Step.YIELD);
            expected = Step.UNPARK;
            LockSupport.unpark(virtual);
            runStep(Step.UNPARK);
        } catch (Throwable e) {
            if (failure == null) {
                failure = e;
            }
        }
    }

    private void runStep(Step step) throws InterruptedException {
        expected = step;
        runQueue.take().run();
        Progress seen = progress;
        if (seen == null || seen.step() != step) {
            throw new UnsupportedOperationException(
                    "a virtual thread that " + step.verb + " does not run until it next gives up its carrier");
        }
        if (!Thread.currentThread().equals(seen.carrier())) {
            throw new UnsupportedOperationException("the carrier of a virtual thread that " + step.verb
                    + " is given as " + seen.carrier() + ", not as the thread that runs it");
        }
    }

    private void yieldAndPark() {
        try {
            progress = new Progress(Step.START, currentCarrier.get());
            Thread.yield();
            progress = new Progress(Step.YIELD, currentCarrier.get());
            while (expected != Step.UNPARK) {
                LockSupport.park();
            }
            progress = new Progress(Step.UNPARK, currentCarrier.get());
        } catch (Throwable e) {
            failure = e;
        }
    }

    private static boolean joinUninterruptibly(Thread thread, Duration timeout) {
        long deadlineNanos = System.nanoTime() + timeout.toNanos();
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    return thread.join(Duration.ofNanos(deadlineNanos - System.nanoTime()));
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private static UnsupportedOperationException refusal(@Nullable String reason, @Nullable Throwable cause) {
        return new UnsupportedOperationException(
                "ringpoll cannot schedule virtual threads on JDK " + Runtime.version() + ": " + reason
                        + "; use JDK 25, from 25.0.3, without -XX:-VMContinuations",
                cause);
    }
}
