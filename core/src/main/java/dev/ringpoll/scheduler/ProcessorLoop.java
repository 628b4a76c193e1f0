package dev.ringpoll.scheduler;

import dev.ringpoll.Counter;
import dev.ringpoll.jdk.VirtualThreads;
import dev.ringpoll.pool.BufferCache;
import dev.ringpoll.spi.Poller;
import dev.ringpoll.spi.Processor;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A processor: run queue, timers and poller, and the loop that serves them, which is Go's {@code findRunnable}. */
final class ProcessorLoop implements Processor {
    /** A pass ends after this long even if threads remain, so that slow handlers do not hold back queued I/O. */
    private static final long PASS_NANOS = 250_000;

    private static final int INJECTED_PER_PASS = 64;
    private static final int POSTS_PER_PASS = 1024;
    static final long TRIM_NANOS = 1_000_000_000;

    final Ownership ownership = new Ownership();
    final RunQueue runQueue = new RunQueue();
    final SleepFlag sleep = new SleepFlag();
    final Timers timers = new Timers();
    /** Tells the monitor one blocking call from the next. */
    final AtomicLong syscalls = new AtomicLong();

    private final Scheduler scheduler;
    private final int index;
    private final BufferCache buffers;
    private final Queue<Runnable> posts = new ConcurrentLinkedQueue<>();
    private final Counts counts = new Counts();

    /** Set once, before any carrier starts. */
    private @Nullable Poller poller;

    /** The holder's. */
    private boolean trimScheduled;

    ProcessorLoop(Scheduler scheduler, int index, BufferCache buffers) {
        this.scheduler = scheduler;
        this.index = index;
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
        boolean adopted = false;
        while (!scheduler.isStopped()) {
            try {
                if (!adopted) {
                    poller().adopt();
                    adopted = true;
                }
                if (!runPass(carrier)) {
                    return false;
                }
                findWork();
            } catch (Throwable broken) {
                scheduler.fail(broken);
                if (!carrier.holding) {
                    return false;
                }
            }
        }
        for (Runnable thread = runQueue.take(); thread != null; thread = runQueue.take()) {
            Survivors.execute(thread);
        }
        return true;
    }

    /** Runs the threads that are runnable now. Those that they make runnable wait for the next pass, after a poll. */
    private boolean runPass(Carrier carrier) {
        count(Counter.PASSES, 1);
        int runnable = runQueue.size();
        if (runnable > 1) {
            scheduler.balancer.wakeOne();
        }
        long startNanos = runnable > 1 ? System.nanoTime() : 0;
        for (int ran = 1; ran <= runnable; ran++) {
            Runnable thread = runQueue.take();
            if (thread == null) {
                break;
            }
            count(Counter.THREADS_RUN, 1);
            if (!carrier.carry(thread, ownership)) {
                return false;
            }
            // Reading the clock after every thread would cost a hundredth of a request.
            if (ran < runnable && (ran < 3 || ran % 8 == 0) && System.nanoTime() - startNanos > PASS_NANOS) {
                break;
            }
        }
        return true;
    }

    private void findWork() {
        scheduleTrim();
        runPosts();
        takeInjected();
        if (runQueue.size() > 0) {
            poller().poll(0);
        } else if (scheduler.balancer.hasStealable(this)) {
            poller().poll(0);
            if (runQueue.size() == 0) {
                scheduler.balancer.steal(this);
            }
        } else {
            sleep();
            takeInjected();
        }
        if (!timers.isEmpty()) {
            count(Counter.TIMERS_FIRED, timers.fire(System.nanoTime()));
        }
    }

    /** Submits and waits in one call, which returns at once if there are events. */
    private void sleep() {
        runQueue.sweep();
        scheduler.balancer.announceSleep(this);
        try {
            boolean wanted = !posts.isEmpty() || scheduler.balancer.hasInjected() || scheduler.isStopped();
            count(Counter.SLEEPS, wanted ? 0 : 1);
            poller().poll(wanted || scheduler.balancer.hasStealable(this) ? 0 : timers.nanosUntilNext());
        } finally {
            scheduler.balancer.claimSleeper(this);
            scheduler.monitor.resume();
        }
    }

    private void runPosts() {
        for (int i = 0; i < POSTS_PER_PASS && !posts.isEmpty(); i++) {
            posts.remove().run();
        }
    }

    private void takeInjected() {
        for (int i = 0; i < INJECTED_PER_PASS; i++) {
            Runnable thread = scheduler.balancer.takeInjected();
            if (thread == null) {
                return;
            }
            runQueue.add(thread);
        }
    }

    private void scheduleTrim() {
        if (!trimScheduled && (!buffers.isEmpty() || poller().holdsSpareMemory())) {
            trimScheduled = true;
            timers.add(timers.new Entry(System.nanoTime() + TRIM_NANOS, () -> {
                trimScheduled = false;
                buffers.trim();
                poller().trim();
            }));
        }
    }

    /** Wakes the processor if it sleeps and nobody has yet. */
    boolean wake() {
        if (!scheduler.balancer.claimSleeper(this)) {
            return false;
        }
        scheduler.count(Counter.WAKEUPS, 1);
        poller().wake();
        return true;
    }

    boolean hasPosts() {
        return !posts.isEmpty();
    }

    Map<Counter, Long> counts() {
        Map<Counter, Long> snapshot = new EnumMap<>(Counter.class);
        for (Counter counter : Counter.values()) {
            snapshot.put(counter, counts.get(counter));
        }
        return snapshot;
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
        ownership.letGo(carrier.ticket);
        VirtualThreads.unpin();
    }

    @Override
    public void post(Runnable task) {
        scheduler.count(Counter.REMOTE_POSTS, 1);
        posts.add(task);
        wake();
    }

    @Override
    public int runnable() {
        return runQueue.size();
    }

    @Override
    public BufferCache buffers() {
        return buffers;
    }

    @Override
    public void count(Counter counter, long amount) {
        counts.addAlone(counter, amount);
    }
}
