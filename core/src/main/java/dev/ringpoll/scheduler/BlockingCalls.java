package dev.ringpoll.scheduler;

import static dev.ringpoll.linux.Abi.EINTR;

import dev.ringpoll.Counter;
import dev.ringpoll.linux.Syscalls;
import dev.ringpoll.spi.CallHistory;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The runtime's own system calls that may block. They can hand off their processor at once, without waiting for the
 * monitor to notice.
 */
final class BlockingCalls {
    private static final long HANDOFF_INTERVAL_NANOS = 1_000_000;

    private final Scheduler scheduler;
    private final AtomicInteger pollables = new AtomicInteger();

    /** Only a hint, so callers may race. */
    private volatile long lastHandoffNanos = System.nanoTime();

    BlockingCalls(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    void addPollables(int change) {
        pollables.addAndGet(change);
    }

    /** Go's {@code entersyscall} and {@code exitsyscall}. */
    long make(CallHistory history, int number, long a1, long a2, long a3, long a4) {
        Carrier carrier = scheduler.currentCarrier();
        ProcessorLoop processor = carrier == null ? null : carrier.processor;
        long ticket = carrier == null ? 0 : carrier.ticket;
        boolean marked = processor != null && processor.ownership.beginSyscall(ticket);
        scheduler.count(Counter.BLOCKING_CALLS, 1);
        try {
            if (processor != null && marked) {
                handOffIfWorthIt(processor, ticket, history);
            }
            boolean timed = history.wantsTiming();
            long startNanos = timed ? System.nanoTime() : 0;
            long result;
            do {
                result = Syscalls.call(number, a1, a2, a3, a4, 0, 0);
            } while (result == -EINTR);
            if (timed) {
                history.record(System.nanoTime() - startNanos);
            }
            return result;
        } finally {
            scheduler.count(Counter.BLOCKING_CALLS, -1);
            if (carrier != null
                    && processor != null
                    && !(marked && processor.ownership.endSyscall(ticket))
                    && !retake(carrier, processor)) {
                queueForProcessor();
            }
        }
    }

    /** Like the first half of {@link #make}, for a call that other code makes. One inside another is not marked. */
    void begin(Carrier carrier, CallHistory history) {
        ProcessorLoop processor = carrier.processor;
        long ticket = carrier.ticket;
        if (processor != null && processor.ownership.beginSyscall(ticket)) {
            carrier.markedCall = history;
            carrier.markedNanos = System.nanoTime();
            scheduler.count(Counter.BLOCKING_CALLS, 1);
            handOffIfWorthIt(processor, ticket, history);
        }
    }

    /**
     * Ends the call that {@link #begin} has marked, if there is one. A thread that has lost its processor does not
     * queue for another. The JDK may have noted its carrier, in order to interrupt the next call with a signal.
     */
    void end(Carrier carrier) {
        CallHistory history = carrier.markedCall;
        ProcessorLoop processor = carrier.processor;
        if (history != null && processor != null) {
            carrier.markedCall = null;
            history.record(System.nanoTime() - carrier.markedNanos);
            scheduler.count(Counter.BLOCKING_CALLS, -1);
            boolean _ = processor.ownership.endSyscall(carrier.ticket) || retake(carrier, processor);
        }
    }

    private void handOffIfWorthIt(ProcessorLoop processor, long ticket, CallHistory history) {
        // Only a hint for the monitor, so it needs no atomic instruction.
        processor.syscalls.setOpaque(processor.syscalls.getPlain() + 1);
        if (history.isWorth(processor.poller().handoffNanos()) && hasWaitingWork(processor) && isHandoffDue(history)) {
            handOff(processor, ticket);
        }
    }

    /**
     * Takes the processor back if its present thread is in a blocking call too. Threads that do little else then pass
     * it round with no carrier woken.
     */
    private boolean retake(Carrier carrier, ProcessorLoop processor) {
        // Starting a spare carrier takes JDK locks, and while it waited for one the thread may have moved to another
        // carrier.
        boolean stayed = carrier.equals(scheduler.currentCarrier()) && processor.equals(carrier.processor);
        long observed = processor.ownership.observe();
        if (!stayed
                || !Ownership.isInSyscall(observed)
                || !processor.poller().canHandOff()
                || !processor.ownership.seize(observed)) {
            return false;
        }
        carrier.endDisplacement();
        processor.changeCarrier(carrier);
        carrier.ticket = processor.ownership.lend();
        return true;
    }

    /** As in Go, a thread without a processor queues for one, and its carrier becomes a spare. */
    private static void queueForProcessor() {
        try {
            Thread.yield();
        } catch (StackOverflowError | OutOfMemoryError _) {
            // The thread cannot be unmounted. It goes on where it is, or the call's result would be lost.
        }
    }

    /**
     * With no socket to poll, callers pass the processor among themselves as they return. A handoff then only adds one
     * more call in flight, and costs as much CPU as the call, so short calls make one only now and then.
     */
    private boolean isHandoffDue(CallHistory history) {
        if (hasPollables()) {
            return true;
        }
        long nowNanos = System.nanoTime();
        if (nowNanos - lastHandoffNanos + history.expectedNanos() < HANDOFF_INTERVAL_NANOS) {
            return false;
        }
        lastHandoffNanos = nowNanos;
        return true;
    }

    private void handOff(ProcessorLoop processor, long ticket) {
        long observed = processor.ownership.observe();
        if (Ownership.turn(observed) == Ownership.turn(ticket)
                && scheduler.handOff(processor, observed, true) == Scheduler.Handoff.NO_CARRIER) {
            scheduler.count(Counter.HANDOFFS_REFUSED, 1);
        }
    }

    boolean hasPollables() {
        return pollables.get() > 0;
    }

    boolean hasWaitingWork(ProcessorLoop processor) {
        return processor.hasRunnable()
                || processor.hasWorkFromOthers()
                || hasPollables()
                || processor.timers.needsClock();
    }
}
