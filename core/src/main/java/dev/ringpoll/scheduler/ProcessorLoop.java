package dev.ringpoll.scheduler;

import dev.ringpoll.Counter;
import dev.ringpoll.Statistic;
import dev.ringpoll.jdk.FullHeap;
import dev.ringpoll.jdk.VirtualThreads;
import dev.ringpoll.policy.Balancer;
import dev.ringpoll.spi.Poller;
import dev.ringpoll.spi.Processor;
import dev.ringpoll.spi.Processors;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A processor: run queue, timers and poller, and the loop that serves them, which is Go's {@code findRunnable}. */
final class ProcessorLoop extends Processor {
    /** After a pass of this many threads more events are likely, so a poll comes before any attempt to sleep. */
    private static final int BUSY_PASS_THREADS = 4;

    /** A pass that a closer waits for still gets this many turns. */
    private static final int TURNS_BEFORE_CLOSER = 8;

    /** A burst that is shorter costs less with its calls made one by one. */
    private static final int SATURATED_TURNS = 64;

    private static final int POSTS_PER_PASS = 1024;

    final Ownership ownership = new Ownership();
    final ReadyThreads ready;
    final SleepFlag sleep = new SleepFlag();
    final Timers timers = new Timers();
    final PassTask.Queue passTasks = new PassTask.Queue();
    final Counts counts = new Counts();
    /** Tells the monitor one blocking call from the next. */
    final AtomicLong syscalls = new AtomicLong();

    /** The thread that serves this processor, for the monitor. */
    volatile @Nullable Carrier carrier;

    private final Scheduler scheduler;
    private final int index;
    private final boolean onlyProcessor;
    private final long batchWindowNanos;
    private final Pass pass = new Pass();
    private final Closers closers;
    /** Each descriptor, timer or file ring has only a few posts under way, so their number bounds this. */
    private final Queue<Runnable> posts = new ConcurrentLinkedQueue<>();

    /** Set once, before any carrier starts. */
    private @Nullable Poller poller;

    /** Accessed only by the holder, like the field below. */
    private boolean pollerAdopted;
    /** Whether the next sleep begins with the batch window, since threads have run after the last one. */
    private boolean awaitsBatch;

    /** Written by the holder. To others it is only a hint. */
    private long turnsSinceSleep;

    /** Written by the holder, and also read by the monitor. */
    private boolean trimScheduled;

    ProcessorLoop(Scheduler scheduler, int index, boolean onlyProcessor, long batchWindowNanos) {
        this.scheduler = scheduler;
        this.index = index;
        this.onlyProcessor = onlyProcessor;
        this.ready = new ReadyThreads(!onlyProcessor);
        this.closers = new Closers(scheduler.closeStreak);
        this.batchWindowNanos = batchWindowNanos;
    }

    void use(Poller newPoller) {
        poller = newPoller;
    }

    Poller poller() {
        return Objects.requireNonNull(poller);
    }

    /** Serves the processor until it is taken away (false) or the scheduler stops (true). */
    boolean serve(Carrier carrier) {
        changeCarrier(carrier);
        while (!scheduler.isStopped()) {
            step(carrier);
            if (!carrier.holding) {
                return false;
            }
        }
        AfterCloseExecutor.executeAll(ready::take);
        for (Runnable post : posts) {
            if (post instanceof Timers.Entry) {
                post.run();
            }
        }
        timers.drain(WaitTimer::continueAfterClose);
        return true;
    }

    /** Called by the carrier that has just taken over the processor. */
    void changeCarrier(Carrier next) {
        carrier = next;
        pollerAdopted = false;
    }

    /** Called by the monitor when it has taken the processor because no carrier is free. */
    void loseCarrier() {
        pollerAdopted = false;
    }

    /** One iteration: a pass, and then a poll that waits only if there is nothing else to do. */
    private void step(Carrier carrier) {
        try {
            // A new carrier polls first. If every pass ended in a handoff, the poll after it would never run.
            boolean mayWait = pollerAdopted && runPass(carrier);
            if (carrier.holding) {
                try {
                    poll(mayWait);
                } finally {
                    // Every poll may fail until memory is freed, perhaps by one of these threads.
                    takeFromOthers();
                }
            }
        } catch (OutOfMemoryError _) {
            // Each part of the loop allocates before it changes anything, so it can be made again.
            FullHeap.pause();
        } catch (Throwable broken) {
            scheduler.fail(broken);
        }
    }

    /** Serves posts, timers and I/O. The monitor calls it too, for a processor that has no carrier. */
    void poll(boolean mayWait) {
        if (!pollerAdopted) {
            poller().adopt();
            pollerAdopted = true;
        }
        runPosts();
        passTasks.runAll(this);
        long timeoutNanos = serveTimers();
        boolean sleeps = mayWait && beginSleep(timeoutNanos);
        boolean woken;
        try {
            poller().poll(!sleeps ? 0 : awaitsBatch ? awaitBatch(timeoutNanos) : timeoutNanos);
        } finally {
            woken = sleeps && endSleep();
        }
        if (woken) {
            runPosts();
        }
        if (woken || !sleeps) {
            // At light load this is left to the monitor, which wakes the processor for it.
            scheduleTrim();
        }
    }

    /**
     * Runs the threads that are runnable now. Those that they make runnable wait for the next pass, after a poll,
     * unless the pass has been very short.
     *
     * @return whether the next poll may wait
     */
    private boolean runPass(Carrier carrier) {
        int runnable = runnable();
        if (runnable == 0) {
            return true;
        }
        // A runtime's only processor skips reading the clock when it has one thread to run, as at any light load.
        pass.begin(runnable, runnable > 1 || !onlyProcessor);
        // The events of a shared poller wait for the first turn too.
        if (!onlyProcessor
                && scheduler.balancer.beginPass(index, poller().isShared() ? runnable : runnable - 1)
                && poller().hasMoreEvents()) {
            // Only this processor can find that work, and others are free to do it.
            return false;
        }
        count(Counter.PASSES, 1);
        ready.beginPass();
        if (!runTurns(carrier, closers.takePass(pass.slowNanos()))) {
            return false;
        }
        if (!onlyProcessor && pass.turns() > 0) {
            scheduler.balancer.endPass(index, runnable, pass.turns(), pass.elapsedNanos());
        }
        // Poll before a batch window too, so that what the pass queued is not delayed by it.
        awaitsBatch = batchWindowNanos > 0;
        return pass.turns() < BUSY_PASS_THREADS && !awaitsBatch && !hasRunnable();
    }

    /** Returns whether the carrier still has the processor. */
    private boolean runTurns(Carrier carrier, boolean onlyClosers) {
        while (pass.hasTurnsLeft()) {
            Runnable thread = onlyClosers ? ready.takeCloser() : ready.take();
            if (thread == null) {
                break;
            }
            if (!runTurn(carrier, thread)) {
                return false;
            }
            if (pass.isTimeToCheck(scheduler.monitor.policy.isWary())
                    && hasRunnable()
                    && (pass.hasUsedItsTime(!onlyClosers)
                            || (closers.isWaiting() && pass.turns() >= TURNS_BEFORE_CLOSER))) {
                break;
            }
        }
        if (onlyClosers && pass.turns() == 0) {
            // The closer is on another processor, whose carrier may be waiting for this CPU.
            Thread.yield();
        }
        return true;
    }

    private boolean runTurn(Carrier carrier, Runnable thread) {
        count(Counter.THREADS_RUN, 1);
        pass.countTurn();
        turnsSinceSleep++;
        if (!carrier.carry(thread, ownership, onlyProcessor ? Balancer.NONE : scheduler.balancer.beginTurn(index))) {
            return false;
        }
        if (carrier.woke) {
            scheduler.balancer.wentOn(index, System.nanoTime() - carrier.wokeNanos);
        }
        return true;
    }

    /** Returns false, and stays awake, if there is work. */
    private boolean beginSleep(long timeoutNanos) {
        ready.sweep();
        sleep.announce();
        if (hasRunnable()
                || !passTasks.isEmpty()
                || hasWorkFromOthers()
                || (!onlyProcessor && !scheduler.balancer.maySleep(index))
                || scheduler.isStopped()
                || (timeoutNanos == Poller.FOREVER && timers.needsClock())) {
            boolean _ = endSleep();
            return false;
        }
        count(Counter.SLEEPS, 1);
        turnsSinceSleep = 0;
        return true;
    }

    /** Returns whether another thread ended the sleep. */
    private boolean endSleep() {
        boolean woken = !sleep.claim();
        scheduler.monitor.resume();
        return woken;
    }

    /** Lets the batch window pass outside the poller, where no arrival ends it. Returns what is left of the timeout. */
    private long awaitBatch(long timeoutNanos) {
        awaitsBatch = false;
        boolean forever = timeoutNanos == Poller.FOREVER;
        long windowNanos = forever ? batchWindowNanos : Math.min(batchWindowNanos, timeoutNanos);
        long startNanos = System.nanoTime();
        for (long left = windowNanos;
                left > 0 && sleep.isSet();
                left = windowNanos - (System.nanoTime() - startNanos)) {
            Thread.interrupted();
            LockSupport.parkNanos(this, left);
        }
        return forever ? Poller.FOREVER : Math.max(0, timeoutNanos - (System.nanoTime() - startNanos));
    }

    /** Fires the timers that are due, and returns how long a sleep may last. */
    private long serveTimers() {
        if (!timers.needsClock()) {
            return Poller.FOREVER;
        }
        long nowNanos = System.nanoTime();
        count(Counter.TIMERS_FIRED, timers.fire(nowNanos, ready));
        return timers.planSleep(nowNanos);
    }

    private void runPosts() {
        for (int i = 0; i < POSTS_PER_PASS && !posts.isEmpty(); i++) {
            try {
                posts.element().run();
            } catch (RuntimeException broken) {
                posts.remove();
                throw broken;
            }
            // Removed only now, so that a task that threw OutOfMemoryError runs again.
            posts.remove();
        }
    }

    private void takeFromOthers() {
        ready.addFrom(scheduler.injected);
        int victim = onlyProcessor || hasRunnable() ? Balancer.NONE : scheduler.balancer.victimFor(index);
        if (victim != Balancer.NONE) {
            int stolen = ready.stealFrom(scheduler.readyOn(victim));
            count(Counter.STEALS, stolen);
            scheduler.balancer.stole(index, victim, stolen);
        }
    }

    /** Whether the poller needs a trim that is not scheduled. The monitor also asks, and gets only a hint. */
    boolean needsTrim() {
        return !trimScheduled && poller().needsTrim();
    }

    private void scheduleTrim() {
        if (needsTrim()) {
            schedule(Poller.TRIM_NANOS, () -> {
                trimScheduled = false;
                poller().trim();
                scheduleTrim();
            });
            trimScheduled = true;
        }
    }

    /** Wakes the processor if it sleeps and nobody has yet. */
    boolean wake() {
        if (!sleep.claim()) {
            return false;
        }
        scheduler.count(Counter.WAKEUPS, 1);
        if (batchWindowNanos > 0) {
            // Only arrivals wait for the window. A sleep may end on another thread's timer.
            LockSupport.unpark(carrier);
        }
        while (true) {
            try {
                poller().wake();
                return true;
            } catch (OutOfMemoryError _) {
                FullHeap.pause();
            }
        }
    }

    boolean hasWorkFromOthers() {
        return !posts.isEmpty() || scheduler.hasInjected();
    }

    @Override
    public int index() {
        return index;
    }

    @Override
    public void exit() {
        Carrier carrier = (Carrier) VirtualThreads.currentCarrier();
        assert carrier.holding && carrier.processor == this;
        carrier.holding = false;
        ownership.release(carrier.ticket);
        VirtualThreads.unpin();
    }

    @Override
    public void post(Runnable task) {
        scheduler.count(Counter.REMOTE_POSTS, 1);
        FullHeap.add(posts, task);
        wake();
    }

    @Override
    public void endPassEarly() {
        closers.announce();
    }

    @Override
    public void unparkFirst(Thread thread) {
        closers.woke();
        ready.wakesCloser = true;
        try {
            LockSupport.unpark(thread);
        } finally {
            ready.wakesCloser = false;
        }
    }

    @Override
    public int runnable() {
        return ready.size();
    }

    @Override
    public boolean isSaturated() {
        return turnsSinceSleep >= SATURATED_TURNS;
    }

    @Override
    public boolean hasQuickTurns() {
        return pass.slowNanos() == 0;
    }

    @Override
    public Processors.Timer schedule(long delayNanos, Runnable action) {
        Timers.Entry entry = timers.new Entry(System.nanoTime() + delayNanos, action);
        entry.run();
        return entry;
    }

    @Override
    public void count(Statistic statistic, long amount) {
        counts.addPlain(statistic, amount);
    }
}
