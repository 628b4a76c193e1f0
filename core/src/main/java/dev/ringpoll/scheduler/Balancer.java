package dev.ringpoll.scheduler;

import dev.ringpoll.Counter;
import java.lang.invoke.VarHandle;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Brings runnable threads and idle processors together: threads from outside, steals and wake-ups. It takes no lock. */
final class Balancer {
    private final List<ProcessorLoop> processors;
    /** Threads made runnable from off any processor: Go's global run queue. */
    private final Queue<Runnable> injected = new ConcurrentLinkedQueue<>();
    /** At least the number of sleep flags that are set, so that a busy runtime need not look at them. */
    private final AtomicInteger sleepers = new AtomicInteger();

    Balancer(List<ProcessorLoop> processors) {
        this.processors = processors;
    }

    void inject(Runnable thread) {
        injected.add(thread);
    }

    boolean hasInjected() {
        return !injected.isEmpty();
    }

    @Nullable
    Runnable takeInjected() {
        return injected.poll();
    }

    boolean hasStealable(ProcessorLoop thief) {
        return victimFor(thief) != null;
    }

    /** Moves half of another processor's runnable threads to the thief, which the caller holds. */
    void steal(ProcessorLoop thief) {
        ProcessorLoop victim = victimFor(thief);
        if (victim == null) {
            return;
        }
        for (int wanted = (victim.runQueue.size() + 1) / 2; wanted > 0; wanted--) {
            Runnable thread = victim.runQueue.take();
            if (thread == null) {
                return;
            }
            thief.runQueue.add(thread);
            thief.count(Counter.STEALS, 1);
        }
    }

    void announceSleep(ProcessorLoop processor) {
        sleepers.incrementAndGet();
        processor.sleep.announce();
    }

    boolean claimSleeper(ProcessorLoop processor) {
        boolean claimed = processor.sleep.claim();
        if (claimed) {
            sleepers.decrementAndGet();
        }
        return claimed;
    }

    boolean wakeOne() {
        if (processors.size() > 1) {
            // A run queue is published by a release store, which a sleeper's last look could miss while we miss the
            // sleeper.
            VarHandle.fullFence();
        }
        if (sleepers.get() > 0) {
            for (int i = 0; i < processors.size(); i++) {
                if (processors.get(i).wake()) {
                    return true;
                }
            }
        }
        return false;
    }

    void releaseInjected() {
        for (Runnable thread = injected.poll(); thread != null; thread = injected.poll()) {
            Survivors.execute(thread);
        }
    }

    private @Nullable ProcessorLoop victimFor(ProcessorLoop thief) {
        for (int i = 1; i < processors.size(); i++) {
            ProcessorLoop victim = processors.get((thief.index() + i) % processors.size());
            if (victim.hasRunnable()) {
                return victim;
            }
        }
        return null;
    }
}
