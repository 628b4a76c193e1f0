package dev.ringpoll.scheduler;

import static dev.ringpoll.linux.Abi.EINTR;

import dev.ringpoll.Counter;
import dev.ringpoll.linux.Syscalls;
import dev.ringpoll.spi.CallHistory;
import java.util.concurrent.atomic.AtomicInteger;

/** System calls of the runtime's own that may block, and that give up their processor without waiting to look stuck. */
final class BlockingCalls {
    private final Scheduler scheduler;
    private final AtomicInteger underWay = new AtomicInteger();
    private final AtomicInteger pollables = new AtomicInteger();

    BlockingCalls(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    int underWay() {
        return underWay.get();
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
        underWay.incrementAndGet();
        try {
            if (processor != null && marked) {
                processor.syscalls.incrementAndGet();
                if (history.expectsSlow() && isWanted(processor)) {
                    giveUp(processor, ticket);
                }
            }
            long startNanos = System.nanoTime();
            long result;
            do {
                result = Syscalls.call(number, a1, a2, a3, a4, 0, 0);
            } while (result == -EINTR);
            history.record(System.nanoTime() - startNanos);
            return result;
        } finally {
            underWay.decrementAndGet();
            if (processor != null && !(marked && processor.ownership.endSyscall(ticket))) {
                queueForProcessor();
            }
        }
    }

    /** As in Go, a thread without a processor queues for one, and its carrier becomes a spare. */
    private static void queueForProcessor() {
        try {
            Thread.yield();
        } catch (StackOverflowError | OutOfMemoryError _) {
            // The thread cannot be unmounted. It goes on where it is, or the call's result would be lost.
        }
    }

    private void giveUp(ProcessorLoop processor, long ticket) {
        long observed = processor.ownership.observe();
        if (Ownership.turn(observed) == Ownership.turn(ticket)
                && scheduler.handOff(processor, observed) == Scheduler.Handoff.NO_CARRIER) {
            scheduler.count(Counter.HANDOFFS_REFUSED, 1);
        }
    }

    boolean isWanted(ProcessorLoop processor) {
        return processor.hasRunnable() || processor.hasWorkFromOthers() || pollables.get() > 0;
    }
}
