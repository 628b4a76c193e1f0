package dev.ringpoll.scheduler;

import dev.ringpoll.Counter;
import dev.ringpoll.Statistic;
import dev.ringpoll.jdk.FullHeap;
import dev.ringpoll.jdk.OptionalModules;
import dev.ringpoll.jdk.VirtualThreads;
import dev.ringpoll.policy.Balancer;
import dev.ringpoll.spi.CallHistory;
import dev.ringpoll.spi.Driver;
import dev.ringpoll.spi.Processor;
import dev.ringpoll.spi.Processors;
import dev.ringpoll.thread.StackRoom;
import dev.ringpoll.thread.Uninterruptibly;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A runtime's processors: starts, hands off and stops them, and lets a thread reach the one that it is on. */
public final class Scheduler extends Processors {
    public static final int MAX_SPARE_CARRIERS = 10_000;

    private final List<ProcessorLoop> processors;

    private final boolean handoff;
    final Carriers carriers;
    final Monitor monitor;
    final Balancer balancer;
    /** How many processors there are CPUs for. */
    final int usable;
    /** Threads made runnable from off any processor: Go's global run queue. A thread is in it once at most. */
    final Queue<Runnable> injected = new ConcurrentLinkedQueue<>();

    final Closers.Streak closeStreak = new Closers.Streak();
    final BlockingCalls blockingCalls = new BlockingCalls(this);

    private final Counts externalCounts = new Counts();

    private final Queue<Carrier> retiredCarriers = new ConcurrentLinkedQueue<>();
    private final CountDownLatch running;
    private final AtomicReference<@Nullable Runnable> onFailure = new AtomicReference<>();

    private final Object strandedLock = new Object();
    /**
     * Threads whose waker had too little stack left to schedule them, as a linked list of {thread, next} pairs. Written
     * under {@code strandedLock}.
     */
    private volatile @Nullable Object @Nullable [] stranded;

    private enum Phase {
        RUNNING,
        /** Descriptors are being closed. That must not wait for a user's thread, so every stuck processor is moved. */
        CLOSING,
        STOPPED
    }

    private volatile Phase phase = Phase.RUNNING;

    private record Peers(List<ProcessorLoop> processors) implements Balancer.Peers {
        @Override
        public boolean isAsleep(int index) {
            return processors.get(index).sleep.isSet();
        }

        @Override
        public boolean wake(int index) {
            return processors.get(index).wake();
        }

        @Override
        public int runnable(int index) {
            return processors.get(index).runnable();
        }
    }

    enum Handoff {
        DONE,
        NOT_DONE,
        NO_CARRIER
    }

    public Scheduler(int size, boolean handoff, int maxSpareCarriers, Duration spareKeepAlive, Duration batchWindow) {
        this.handoff = handoff;

        this.processors = IntStream.range(0, size)
                .mapToObj(index -> new ProcessorLoop(this, index, size == 1, batchWindow.toNanos()))
                .toList();
        this.usable = Math.min(size, Runtime.getRuntime().availableProcessors());
        this.balancer = new Balancer(size, usable, new Peers(processors));
        this.carriers = new Carriers(this, size + maxSpareCarriers, TimeUnit.NANOSECONDS.convert(spareKeepAlive));
        this.monitor = new Monitor(this, processors);
        this.running = new CountDownLatch(size);
    }

    /**
     * Starts the processors, or none of them.
     *
     * @param failed run on a new thread if a processor's loop breaks
     */
    public void start(Driver driver, Runnable failed) throws IOException {
        onFailure.set(failed);
        processors.forEach(processor -> processor.use(driver.poller(processor.index())));
        List<Carrier> reserved = new ArrayList<>();
        try {
            Preparation.run();
            while (reserved.size() < size()) {
                Carrier carrier = carriers.reserve(false);
                if (carrier == null) {
                    throw new OutOfMemoryError("no thread for a carrier");
                }
                reserved.add(carrier);
            }
            monitor.thread.start();
        } catch (OutOfMemoryError e) {
            reserved.forEach(carriers::addSpare);
            carriers.dismissSpares();
            throw new IOException("cannot start " + size() + " processors; raise the thread limit (ulimit -u)", e);
        }
        processors.forEach(processor -> reserved.get(processor.index()).assign(processor));
    }

    public ThreadFactory newThreadFactory() throws IOException {
        return VirtualThreads.factory(ThreadScheduler.of(this, handoff));
    }

    /**
     * Makes a thread runnable. The JDK calls this from its own service threads too, so it never blocks, and throws only
     * an {@link OutOfMemoryError}, after which the JDK tries again.
     */
    void execute(Runnable thread) {
        ProcessorLoop held;
        try {
            held = Thread.currentThread() instanceof Carrier loop && loop.holding && loop.scheduler == this
                    ? loop.processor
                    : null;
            if (held == null) {
                StackRoom.require();
            }
        } catch (StackOverflowError _) {
            // The JDK already counts the thread as scheduled, so it must be kept, and without calling any method.
            synchronized (strandedLock) {
                stranded = new @Nullable Object[] {thread, stranded};
            }
            LockSupport.unpark(monitor.thread);
            return;
        }
        if (held != null) {
            held.ready.addWoken(thread);
        } else if (!enqueueOnOwnProcessor(thread)) {
            inject(thread);
        }
    }

    private boolean enqueueOnOwnProcessor(Runnable thread) {
        Carrier carrier = currentCarrier();
        ProcessorLoop processor = carrier == null ? null : carrier.processor;
        if (carrier == null || processor == null) {
            return false;
        }
        if (carrier.holding) {
            processor.ready.addWoken(thread);
            return true;
        }
        if (!processor.ownership.hold(carrier.ticket)) {
            return false;
        }
        try {
            if (!Thread.currentThread().isVirtual() && VirtualThreads.hasYielded(thread)) {
                processor.ready.addYielded(thread, injected);
            } else {
                processor.ready.add(thread);
            }
        } finally {
            processor.ownership.release(carrier.ticket);
        }
        // A thread that has just yielded leaves its processor free to run it again.
        if (usable > 1 && Thread.currentThread().isVirtual()) {
            carrier.noteWake();
            int waiting = processor.runnable();
            if (!balancer.queued(processor.index(), waiting - 1) && waiting > 1) {
                monitor.lookSoon();
            }
        }
        return true;
    }

    /** Any processor takes injected threads, but the first is asked first, so that light loads stay on it. */
    private void inject(Runnable thread) {
        injected.add(thread);
        ProcessorLoop first = processors.getFirst();
        if (isStopped()) {
            AfterCloseExecutor.executeAll(injected::poll);
        } else if (first.wake()) {
            return;
        } else if (Ownership.isInSyscall(first.ownership.observe())) {
            if (!balancer.wakeHelper(0, usable)) {
                monitor.lookNow();
            }
        } else if (usable > 1 && !balancer.queued(0, 1)) {
            monitor.lookSoon();
        }
    }

    boolean hasInjected() {
        return !injected.isEmpty();
    }

    /** Called by the monitor. Schedules the threads whose waker had no stack left to do so. */
    void scheduleStranded() {
        while (stranded != null) {
            synchronized (strandedLock) {
                @Nullable Object[] link = Objects.requireNonNull(stranded);
                inject((Runnable) Objects.requireNonNull(link[0]));
                stranded = (Object[]) link[1];
            }
        }
    }

    /** Counts an I/O call, and says whether the calling thread should now give others a turn. */
    public boolean shouldYield() {
        return VirtualThreads.currentCarrier() instanceof Carrier carrier && carrier.shouldYield();
    }

    /** Counts an I/O call at which the thread cannot yield. */
    public void countCall() {
        if (VirtualThreads.currentCarrier() instanceof Carrier carrier) {
            carrier.countCall();
        }
    }

    /**
     * The number of the calling thread's present call. It is one more than that of an earlier call only if the thread
     * made both, one after the other in one turn. Other carriers have the same numbers, so that is only a hint.
     */
    public long callNumber() {
        return VirtualThreads.currentCarrier() instanceof Carrier carrier ? carrier.callNumber() : 0;
    }

    /** As {@link Carrier#countSmallWrite}. */
    public void countSmallWrite(long previousWrite) {
        if (VirtualThreads.currentCarrier() instanceof Carrier carrier) {
            carrier.countSmallWrite(previousWrite);
        }
    }

    @Override
    public int movedTo() {
        Carrier carrier = currentCarrier();
        return carrier == null ? -1 : carrier.homeOfSockets;
    }

    @Override
    public int size() {
        return processors.size();
    }

    @Override
    public Processor get(int index) {
        return processors.get(index);
    }

    ReadyThreads readyOn(int index) {
        return processors.get(index).ready;
    }

    @Override
    public @Nullable Processor enter() {
        Carrier carrier = currentCarrier();
        ProcessorLoop processor = carrier == null ? null : carrier.processor;
        if (carrier == null || processor == null || !processor.ownership.hold(carrier.ticket)) {
            return null;
        }
        carrier.holding = true;
        // If the thread unmounted now, its carrier would take the processor for seized, and nobody would serve it.
        VirtualThreads.pin();
        return processor;
    }

    @Override
    public int currentIndex() {
        ProcessorLoop processor = currentProcessor();
        return processor == null ? -1 : processor.index();
    }

    @Override
    public Processor forExternalThread() {
        return get((int) (Thread.currentThread().threadId() % usable));
    }

    @Override
    public void count(Statistic counter, long amount) {
        Carrier carrier = currentCarrier();
        if (carrier != null) {
            carrier.counts.addPlain(counter, amount);
        } else {
            externalCounts.add(counter, amount);
        }
    }

    @Override
    public Timer schedule(long delayNanos, Runnable action) {
        Processor held = enter();
        if (held != null) {
            try {
                return held.schedule(delayNanos, action);
            } finally {
                held.exit();
            }
        }
        ProcessorLoop processor = processors.get(forExternalThread().index());
        Timers.Entry entry = processor.timers.new Entry(System.nanoTime() + delayNanos, action);
        processor.post(entry);
        return entry;
    }

    @Override
    public long blockingCall(CallHistory history, int number, long a1, long a2, long a3, long a4) {
        return blockingCalls.make(history, number, a1, a2, a3, a4);
    }

    /**
     * Sockets and pipes are work that can arrive at any time, so with one open a blocking call hands off its processor.
     */
    public void addPollables(int change) {
        blockingCalls.addPollables(change);
    }

    /** @param allowed as for {@link #reserveCarrier} */
    Handoff handOff(ProcessorLoop processor, long observed, boolean allowed) {
        boolean syscall = Ownership.isInSyscall(observed);
        Phase now = phase;
        // A stopped processor's poller is not used again, so even one that is bound to its carrier can go.
        boolean movable = now == Phase.STOPPED || processor.poller().canHandOff();
        if (!movable || Ownership.isHeld(observed) || !(handoff || now != Phase.RUNNING)) {
            return Handoff.NOT_DONE;
        }
        Carrier spare = reserveCarrier(allowed);
        if (spare == null) {
            return Handoff.NO_CARRIER;
        }
        if (!processor.ownership.seize(observed)) {
            carriers.addSpare(spare);
            return Handoff.NOT_DONE;
        }
        assign(spare, processor, syscall);
        return Handoff.DONE;
    }

    /**
     * A carrier that the caller must assign or put back, or null. Closing is held to no bound.
     *
     * @param allowed false if too many threads compute already
     */
    @Nullable
    Carrier reserveCarrier(boolean allowed) {
        boolean closing = phase != Phase.RUNNING;
        return allowed || closing ? carriers.reserve(closing) : null;
    }

    /** A stopped runtime has no descriptor left that a carrier's exit could disturb. */
    boolean isPollerBoundTo(Carrier spare) {
        for (int i = 0; i < size() && !isStopped(); i++) {
            if (processors.get(i).poller().isBoundTo(spare)) {
                return true;
            }
        }
        return false;
    }

    void assign(Carrier spare, ProcessorLoop seized, boolean forSyscall) {
        count(forSyscall ? Counter.SYSCALL_HANDOFFS : Counter.HANDOFFS, 1);
        spare.assign(seized);
        if (OptionalModules.HAS_JFR) {
            HandoffEvent.emit(seized.index(), forSyscall);
        }
    }

    /** A loop threw. Reports it, and has the runtime closed so that no caller waits for ever. */
    void fail(Throwable broken) {
        Runnable failed = onFailure.getAndSet(null);
        if (failed != null) {
            Thread loop = Thread.currentThread();
            Thread.UncaughtExceptionHandler handler = loop.getUncaughtExceptionHandler();
            // The handler runs on the new thread, since it prints or logs under locks that virtual threads take too.
            try {
                Thread.ofPlatform().name("ringpoll-failure").daemon().start(() -> {
                    try {
                        handler.uncaughtException(loop, broken);
                    } finally {
                        failed.run();
                    }
                });
            } catch (OutOfMemoryError _) {
                // The loop goes on, and reports again if it breaks again.
                onFailure.set(failed);
            }
        }
        LockSupport.parkNanos(1_000_000);
    }

    public void beginClose() {
        phase = Phase.CLOSING;
    }

    /**
     * Returns once no processor runs. Threads that remain, the caller among them, move to {@link AfterCloseExecutor}.
     */
    public void stop() {
        phase = Phase.STOPPED;
        processors.forEach(ProcessorLoop::wake);
        AfterCloseExecutor.executeAll(injected::poll);
        Uninterruptibly.await(running::await);
        monitor.stop();
        scheduleStranded();
        for (Carrier carrier : retiredCarriers) {
            Uninterruptibly.await(carrier::join);
        }
        for (Carrier carrier : carriers.dismissSpares()) {
            Uninterruptibly.await(carrier::join);
        }
    }

    boolean isRunning() {
        return phase == Phase.RUNNING;
    }

    boolean isStopped() {
        return phase == Phase.STOPPED;
    }

    void retired(Carrier carrier) {
        FullHeap.add(retiredCarriers, carrier);
        running.countDown();
    }

    /** What one processor's holders have counted. */
    public long countOn(int processor, Statistic counter) {
        return processors.get(processor).counts.get(counter);
    }

    /** What was counted by others than a processor's holder, and the scheduler's gauges. */
    public long countExternal(Statistic counter) {
        if (counter == Counter.CARRIERS) {
            return carriers.alive();
        }
        // A blocking call may be counted in on one carrier and out on another, and the sum may see only the second.
        return Math.max(0, externalCounts.get(counter) + carriers.total(counter));
    }

    @Nullable
    Carrier currentCarrier() {
        return VirtualThreads.currentCarrier() instanceof Carrier carrier && carrier.scheduler == this ? carrier : null;
    }

    private @Nullable ProcessorLoop currentProcessor() {
        Carrier carrier = currentCarrier();
        ProcessorLoop processor = carrier == null ? null : carrier.processor;
        return carrier != null && processor != null && (carrier.holding || processor.ownership.isLentOn(carrier.ticket))
                ? processor
                : null;
    }
}
