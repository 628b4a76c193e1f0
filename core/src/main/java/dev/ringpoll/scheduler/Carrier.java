package dev.ringpoll.scheduler;

import dev.ringpoll.linux.KernelThreads;
import dev.ringpoll.linux.SyscallThread;
import dev.ringpoll.spi.CallHistory;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A platform thread that serves a processor, or waits as a spare to be given one. */
final class Carrier extends SyscallThread {
    /** A thread whose calls never park yields when they have cost this much, since nothing can preempt it. */
    private static final int TURN_BUDGET = 1024;

    private static final int CALL_COST = 16;

    /**
     * The cost of a small write to a socket that the turn has not written before. A broadcast ends by itself, and each
     * yield would put the rest of it behind every runnable thread.
     */
    private static final int BROADCAST_COST = 1;

    final Scheduler scheduler;
    /** Written only by this carrier and the virtual thread mounted on it. */
    final Counts counts;

    private final Carriers carriers;

    /** Set before it first takes a processor. */
    volatile int kernelId;
    /**
     * How often it has stopped running a thread without a processor. Written only by this carrier or the thread mounted
     * on it.
     */
    volatile int losses;

    /** Written by whoever took this carrier from the spares, and cleared by the carrier. */
    private volatile @Nullable ProcessorLoop assignment;

    /**
     * The processor that this carrier serves or last served. This and the fields below are accessed only by this
     * carrier and the virtual thread mounted on it.
     */
    @Nullable
    ProcessorLoop processor;

    long ticket;
    /** Whether the processor is HELD by this carrier. */
    boolean holding;

    /** The processor to which the sockets that the present turn reads should go, or -1. */
    int homeOfSockets;

    /** The history of the blocking call that other code has marked and not yet ended, and when that began. */
    @Nullable
    CallHistory markedCall;

    long markedNanos;

    /** Counts calls, and skips a number between turns. */
    private long callNumber;

    private long turnStart;
    private int spent;
    /** Whether the last turn woke a thread, and when it first did. */
    boolean woke;

    long wokeNanos;

    Carrier(Scheduler scheduler, Carriers carriers, Counts counts, String name) {
        super(name);
        this.counts = counts;
        this.scheduler = scheduler;
        this.carriers = carriers;
    }

    void assign(ProcessorLoop next) {
        assignment = next;
        LockSupport.unpark(this);
    }

    @Override
    protected void work() {
        setUp();
        try {
            for (ProcessorLoop next = awaitAssignment(); next != null; next = awaitAssignment()) {
                processor = next;
                holding = true;
                boolean stopped = next.serve(this);
                holding = false;
                processor = null;
                if (stopped) {
                    scheduler.retired(this);
                    return;
                }
                endDisplacement();
                carriers.addSpare(this);
            }
        } finally {
            carriers.ended(counts);
        }
    }

    /** Runs one turn. Returns whether this carrier still has the processor. */
    boolean carry(Runnable thread, Ownership ownership, int home) {
        holding = false;
        homeOfSockets = home;
        ticket = ownership.lend();
        turnStart = ++callNumber;
        spent = 0;
        woke = false;
        try {
            thread.run();
        } finally {
            if (markedCall != null) {
                scheduler.blockingCalls.end(this);
            }
            holding = ownership.hold(ticket);
        }
        return holding;
    }

    /** Counts a call of the mounted thread's. */
    void countCall() {
        callNumber++;
        spent = Math.min(spent + CALL_COST, TURN_BUDGET);
    }

    /** Counts a call, and returns whether the thread should now yield. */
    boolean shouldYield() {
        countCall();
        if (spent < TURN_BUDGET) {
            return false;
        }
        // A pinned thread goes on in the same turn.
        spent = 0;
        return true;
    }

    /** @param previousWrite the number of the call that wrote to the same socket before the present one */
    void countSmallWrite(long previousWrite) {
        if (previousWrite < turnStart || previousWrite > callNumber) {
            spent -= CALL_COST - BROADCAST_COST;
        }
    }

    void endDisplacement() {
        int before = losses;
        losses = before + 1;
    }

    void noteWake() {
        if (!woke) {
            woke = true;
            wokeNanos = System.nanoTime();
        }
    }

    long callNumber() {
        return callNumber;
    }

    private void setUp() {
        try {
            kernelId = KernelThreads.currentId();
            KernelThreads.tightenTimers();
        } catch (OutOfMemoryError _) {
            // A processor may already be assigned to this carrier, so go on without the thread id or the lower timer
            // slack.
        }
    }

    private @Nullable ProcessorLoop awaitAssignment() {
        long idleSinceNanos = System.nanoTime();
        while (true) {
            ProcessorLoop next = assignment;
            if (next != null) {
                assignment = null;
                return next;
            }
            long leftNanos = carriers.keepAliveNanos() - (System.nanoTime() - idleSinceNanos);
            if (leftNanos <= 0 && !scheduler.isPollerBoundTo(this) && carriers.removeSpare(this)) {
                return null;
            }
            // If the keep-alive has expired, another thread is about to adopt this carrier's poller, or to assign the
            // carrier or put it back.
            Thread.interrupted();
            LockSupport.parkNanos(this, Math.max(leftNanos, 1_000_000));
        }
    }
}
