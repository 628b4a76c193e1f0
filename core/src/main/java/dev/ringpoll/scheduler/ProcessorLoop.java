package dev.ringpoll.scheduler;

import dev.ringpoll.Counter;
import dev.ringpoll.Statistic;
import dev.ringpoll.jdk.FullHeap;
import dev.ringpoll.jdk.VirtualThreads;
import dev.ringpoll.pool.BufferCache;
import dev.ringpoll.spi.Poller;
import dev.ringpoll.spi.Processor;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A processor: run queue, timers and poller, and the loop that serves them, which is Go's {@code findRunnable}. */
final class ProcessorLoop extends Processor {
    /** The least time that a pass gets. It then ends even if threads remain, so that slow ones do not hold back I/O. */
    private static final long PASS_NANOS = 250_000;

    /**
     * Each turn of a thread that was runnable from the start adds this much, up to LONGEST_PASS_NANOS. Cutting quick
     * turns short would only let polls fill the queue with threads, whose sockets leave the CPU's caches meanwhile.
     */
    private static final long QUICK_TURN_NANOS = 6_000;

    private static final long LONGEST_PASS_NANOS = 1_000_000;
    /** After a pass of this many threads more events are likely, so a poll comes before any attempt to sleep. */
    private static final int BUSY_PASS_THREADS = 4;

    /** Threads that only wake each other would otherwise pay for a poll at every turn. */
    private static final int MIN_TURNS_PER_PASS = 128;

    /** Beside turns that take longer on average, what a batch saves is not worth the wait for it. */
    private static final long SLOW_TURN_NANOS = 50_000;

    /** As long as a thread that closes sockets on epoll, and so never waits, can keep the processor. */
    private static final long CLOSERS_NANOS = 10_000_000;

    /** About what a closer on another thread needs to be woken, to close its socket and to begin on the next. */
    private static final long NEXT_CLOSE_NANOS = 200_000;

    private static final int POSTS_PER_PASS = 1024;
    static final long TRIM_NANOS = 1_000_000_000;

    final Ownership ownership = new Ownership();
    final RunQueue runQueue;
    /**
     * Threads that have already waited, on another processor or for a close. They get every other turn, and bring their
     * sockets to this processor.
     */
    final RunQueue frontQueue;

    final ProcessorLoad load = new ProcessorLoad();
    final SleepFlag sleep = new SleepFlag();
    final Timers timers = new Timers();
    final PassTask.Queue passTasks = new PassTask.Queue();
    final Counts counts = new Counts();
    /** Tells the monitor one blocking call from the next. */
    final AtomicLong syscalls = new AtomicLong();

    /** The kernel's id of the thread that serves this processor, for the monitor. */
    volatile int carrierId;

    private final Scheduler scheduler;
    private final int index;
    private final boolean onlyProcessor;
    private final long batchWindowNanos;
    private final BufferCache buffers;
    private final Queue<Runnable> posts = new ConcurrentLinkedQueue<>();
    /** Threads that other processors have given to this one. */
    final Queue<Runnable> received = new ConcurrentLinkedQueue<>();

    /** Set once, before any carrier starts. */
    private @Nullable Poller poller;

    private volatile boolean passEndRequested;

    /** Where {@link #enqueue} puts a thread. Accessed only by the thread that holds the processor, like the fields below. */
    private boolean toFront;

    /** Whether a poll has woken a closer since {@link #serveClosers} last looked. */
    private boolean wokeCloser;

    private boolean lastFromFront;
    private boolean quickTurns = true;
    private boolean pollerAdopted;
    private boolean foundHeapFull;

    /** Written by the holder, and also read by the monitor. */
    private boolean trimScheduled;

    ProcessorLoop(Scheduler scheduler, int index, boolean onlyProcessor, long batchWindowNanos, BufferCache buffers) {
        this.scheduler = scheduler;
        this.index = index;
        this.onlyProcessor = onlyProcessor;
        this.runQueue = new RunQueue(!onlyProcessor);
        this.frontQueue = new RunQueue(!onlyProcessor);
        this.batchWindowNanos = batchWindowNanos;
        this.buffers = buffers;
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
            try {
                if (!pollerAdopted) {
                    // Poll first: if every pass ended in a handoff, the poll after the pass would never run.
                    pollOnly();
                    takeFromOthers();
                }
                int ran = runPass(carrier);
                if (carrier.holding) {
                    adoptPoller();
                    findWork(ran);
                    if (wokeCloser) {
                        serveClosers(carrier);
                    }
                }
            } catch (OutOfMemoryError _) {
                // Each step of the loop allocates before it changes anything, so it can be made again.
                foundHeapFull = true;
                FullHeap.pause();
            } catch (Throwable broken) {
                scheduler.fail(broken);
            }
            if (!carrier.holding) {
                return false;
            }
        }
        AfterCloseExecutor.executeAll(this::take);
        AfterCloseExecutor.executeAll(received::poll);
        return true;
    }

    /** Called by the carrier that has just taken over the processor. */
    void changeCarrier(Carrier carrier) {
        carrierId = carrier.kernelId;
        pollerAdopted = false;
    }

    /** Called by the monitor when it has taken the processor because no carrier is free. */
    void loseCarrier() {
        pollerAdopted = false;
    }

    private void adoptPoller() {
        if (!pollerAdopted) {
            poller().adopt();
            pollerAdopted = true;
        }
    }

    /** Serves I/O and timers without waiting: after a busy pass, or by the monitor for a processor with no carrier. */
    void pollOnly() {
        adoptPoller();
        scheduleTrim();
        runPosts();
        passTasks.runAll(this);
        serveTimers();
        poller().poll(0);
    }

    /**
     * Runs the threads that are runnable now. Those that they make runnable wait for the next pass, after a poll, unless
     * the pass has been very short.
     */
    private int runPass(Carrier carrier) {
        count(Counter.PASSES, 1);
        int runnable = runnable();
        if (runnable == 0) {
            return 0;
        }
        // A runtime's only processor skips reading the clock when it has one thread to run, as at any light load.
        boolean timed = runnable > 1 || !onlyProcessor;
        long startNanos = timed ? System.nanoTime() : 0;
        if (!onlyProcessor) {
            scheduler.balancer.balance(this, startNanos);
        }
        int moved = frontQueue.size();
        int turns = Math.max(runnable, MIN_TURNS_PER_PASS);
        int ran = 0;
        int work = 0;
        while (ran < turns) {
            // The two queues take turns, so that threads which keep coming to the front cannot starve the others.
            lastFromFront = moved > 0 && (!lastFromFront || runQueue.size() == 0);
            moved -= lastFromFront ? 1 : 0;
            Runnable thread = lastFromFront ? take() : runQueue.take();
            if (thread == null) {
                break;
            }
            count(Counter.THREADS_RUN, 1);
            ran++;
            if (!carrier.carry(thread, ownership, lastFromFront)) {
                return ran;
            }
            work += carrier.workOfTurn();
            // Reading the clock after every thread would cost 1% of the time of an application request.
            if (ran < turns && (ran < 3 || ran % 8 == 0) && hasRunnable()) {
                long nowNanos = System.nanoTime();
                startNanos = timed ? startNanos : nowNanos;
                timed = true;
                quickTurns = nowNanos - startNanos < ran * SLOW_TURN_NANOS;
                if (nowNanos - startNanos > passNanos(Math.min(ran, runnable)) || (passEndRequested && ran >= 8)) {
                    break;
                }
            }
        }
        if (!onlyProcessor && ran > 0) {
            load.endPass(ran, work, System.nanoTime() - startNanos);
        }
        return ran;
    }

    private static long passNanos(int turns) {
        return Math.min(PASS_NANOS + turns * QUICK_TURN_NANOS, LONGEST_PASS_NANOS);
    }

    /** At light load this runs once for each application request, so it looks at each source of work once. */
    private void findWork(int ran) {
        if (passEndRequested) {
            passEndRequested = false;
        }
        if (foundHeapFull) {
            // Every poll may fail until memory is freed, perhaps by one of these threads or posted tasks.
            foundHeapFull = false;
            takeFromOthers();
            runPosts();
        }
        // Poll before a batch window too, so that what the pass queued is not delayed by it.
        boolean awaitsBatch = batchWindowNanos > 0 && ran > 0;
        if (ran >= BUSY_PASS_THREADS || awaitsBatch || hasRunnable()) {
            pollOnly();
            takeFromOthers();
            if (hasRunnable()) {
                return;
            }
        }
        passTasks.runAll(this);
        if (sleep(serveTimers(), awaitsBatch)) {
            scheduleTrim();
            runPosts();
            takeFromOthers();
        }
    }

    /**
     * On a ring, each close waits for a poll. Beside slow turns, a thread that closes many sockets would wait for a whole turn at
     * each, so closers get some time to themselves.
     */
    private void serveClosers(Carrier carrier) {
        long endNanos = System.nanoTime() + CLOSERS_NANOS;
        while (wokeCloser && !quickTurns && System.nanoTime() - endNanos < 0) {
            wokeCloser = false;
            Runnable closer = frontQueue.take();
            if (closer == null) {
                // Its cancel may end before it has begun to wait, and then no poll wakes it.
                wokeCloser = awaitPost();
            } else {
                count(Counter.THREADS_RUN, 1);
                if (!carrier.carry(closer, ownership, true)) {
                    return;
                }
            }
            pollOnly();
        }
        wokeCloser = false;
        passEndRequested = false;
    }

    /** Returns whether one came in time. */
    private boolean awaitPost() {
        long endNanos = System.nanoTime() + NEXT_CLOSE_NANOS;
        for (long left = NEXT_CLOSE_NANOS; left > 0 && posts.isEmpty(); left = endNanos - System.nanoTime()) {
            sleep.announce();
            try {
                poller().poll(posts.isEmpty() ? left : 0);
            } finally {
                sleep.claim();
                scheduler.monitor.resume();
            }
        }
        return !posts.isEmpty();
    }

    /**
     * Submits and waits in one call, which returns at once if there are events.
     *
     * @return whether there may be work from elsewhere, because some was found or another thread ended the sleep
     */
    private boolean sleep(long timeoutNanos, boolean awaitsBatch) {
        runQueue.sweep();
        frontQueue.sweep();
        sleep.announce();
        boolean hasWork = true;
        try {
            hasWork = hasRunnable()
                    || !passTasks.isEmpty()
                    || hasWorkFromOthers()
                    || (!onlyProcessor && scheduler.balancer.hasStealable(this))
                    || scheduler.isStopped()
                    || (timeoutNanos == Poller.FOREVER && timers.needsClock());
            if (!hasWork) {
                load.slept();
                count(Counter.SLEEPS, 1);
            }
            poller().poll(hasWork ? 0 : awaitsBatch ? awaitBatch(timeoutNanos) : timeoutNanos);
        } finally {
            hasWork |= !sleep.claim();
            scheduler.monitor.resume();
        }
        return hasWork;
    }

    /** Lets the batch window pass outside the poller, where no arrival ends it. Returns what is left of the timeout. */
    private long awaitBatch(long timeoutNanos) {
        boolean forever = timeoutNanos == Poller.FOREVER;
        long startNanos = System.nanoTime();
        Thread.interrupted();
        LockSupport.parkNanos(this, forever ? batchWindowNanos : Math.min(batchWindowNanos, timeoutNanos));
        return forever ? Poller.FOREVER : Math.max(0, timeoutNanos - (System.nanoTime() - startNanos));
    }

    /** Fires the timers that are due, and returns how long a sleep may last. */
    private long serveTimers() {
        if (!timers.needsClock()) {
            return Poller.FOREVER;
        }
        long nowNanos = System.nanoTime();
        count(Counter.TIMERS_FIRED, timers.fire(nowNanos));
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
        scheduler.balancer.takeInjected(this);
        if (onlyProcessor) {
            return;
        }
        if (!received.isEmpty()) {
            load.gotThreads();
            frontQueue.addFrom(received);
        }
        if (!hasRunnable()) {
            scheduler.balancer.steal(this);
        }
    }

    /** Whether there is spare memory and no trim is scheduled. The monitor also asks, and gets only a hint. */
    boolean needsTrim() {
        return !trimScheduled && (!buffers.isEmpty() || poller().holdsSpareMemory());
    }

    private void scheduleTrim() {
        if (needsTrim()) {
            timers.add(timers.new Entry(System.nanoTime() + TRIM_NANOS, () -> {
                trimScheduled = false;
                buffers.trim();
                poller().trim();
                scheduleTrim();
            }));
            trimScheduled = true;
        }
    }

    /** Only the thread that holds the processor may call this. */
    void enqueue(Runnable thread) {
        (toFront ? frontQueue : runQueue).add(thread);
    }

    /** The next runnable thread, for the holder of this or another processor. */
    @Nullable
    Runnable take() {
        Runnable first = frontQueue.take();
        return first != null ? first : runQueue.take();
    }

    /** Takes over another processor's thread. The giver then wakes this processor. */
    void receive(Runnable thread) {
        FullHeap.add(received, thread);
        if (scheduler.isStopped()) {
            AfterCloseExecutor.executeAll(received::poll);
        }
    }

    /** Wakes the processor if it sleeps and nobody has yet. */
    boolean wake() {
        if (!sleep.claim()) {
            return false;
        }
        scheduler.count(Counter.WAKEUPS, 1);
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
        return !posts.isEmpty() || !received.isEmpty() || scheduler.balancer.hasInjected();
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
        posts.add(task);
        wake();
    }

    @Override
    public void endPassEarly() {
        passEndRequested = true;
    }

    @Override
    public void unparkFirst(Thread thread) {
        wokeCloser = true;
        toFront = true;
        try {
            LockSupport.unpark(thread);
        } finally {
            toFront = false;
        }
    }

    @Override
    public int runnable() {
        return runQueue.size() + frontQueue.size();
    }

    @Override
    public boolean hasQuickTurns() {
        return quickTurns;
    }

    @Override
    public BufferCache buffers() {
        return buffers;
    }

    @Override
    public void count(Statistic statistic, long amount) {
        counts.addPlain(statistic, amount);
    }
}
