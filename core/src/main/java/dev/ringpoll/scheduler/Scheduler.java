package dev.ringpoll.scheduler;

import static dev.ringpoll.linux.Abi.EINTR;
import static dev.ringpoll.linux.Abi.SYS_close;

import dev.ringpoll.Counter;
import dev.ringpoll.jdk.VirtualThreads;
import dev.ringpoll.linux.Syscalls;
import dev.ringpoll.pool.Buffer;
import dev.ringpoll.pool.BufferPool;
import dev.ringpoll.spi.CallHistory;
import dev.ringpoll.spi.Driver;
import dev.ringpoll.spi.Processor;
import dev.ringpoll.spi.Processors;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A runtime's processors, and what passes between them: threads from outside, steals, wake-ups and handoffs. */
public final class Scheduler implements Processors {
    private final List<ProcessorLoop> processors;
    private final BufferPool pool;
    private final boolean handoff;
    private final Carriers carriers;
    private final Monitor monitor;

    /** Threads made runnable from off any processor: Go's global run queue. */
    private final Queue<Runnable> injected = new ConcurrentLinkedQueue<>();

    private final AtomicInteger sleepers = new AtomicInteger();
    private final AtomicInteger blockingCalls = new AtomicInteger();
    private final AtomicInteger pollables = new AtomicInteger();
    private final AtomicLongArray outsideCounts = new AtomicLongArray(Counter.values().length);
    private final Queue<Carrier> retiredCarriers = new ConcurrentLinkedQueue<>();
    private final CountDownLatch running;
    private final AtomicReference<@Nullable Runnable> onFailure = new AtomicReference<>();

    private enum Phase {
        RUNNING,
        /** Descriptors are being closed. That must not wait for a user's thread, so every stuck processor is moved. */
        CLOSING,
        STOPPED
    }

    private volatile Phase phase = Phase.RUNNING;

    enum Handoff {
        DONE,
        NOT_DONE,
        NO_CARRIER
    }

    public Scheduler(int size, boolean handoff, int maxSpareCarriers, Duration spareKeepAlive, BufferPool pool) {
        this.pool = pool;
        this.handoff = handoff;
        this.processors = IntStream.range(0, size)
                .mapToObj(index -> new ProcessorLoop(this, index, pool.newCache()))
                .toList();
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
            // Loading an event class takes the flight recorder's locks, which a carrier must not wait for later.
            Thread setUp = Thread.ofPlatform().start(() -> {
                VirtualThreads.startJdkPollers();
                new HandoffEvent().end();
                new EmptyPoolEvent().end();
            });
            Uninterruptibly.await(setUp::join);
            while (reserved.size() < size()) {
                Carrier carrier = carriers.reserve(false);
                if (carrier == null) {
                    throw new OutOfMemoryError("no thread for a carrier");
                }
                reserved.add(carrier);
            }
            monitor.start();
        } catch (OutOfMemoryError e) {
            reserved.forEach(carriers::addSpare);
            carriers.dismissSpares();
            throw new IOException("cannot start " + size() + " processors; raise the thread limit (ulimit -u)", e);
        }
        processors.forEach(processor -> reserved.get(processor.index()).assign(processor));
    }

    public ThreadFactory newThreadFactory() {
        return VirtualThreads.factory(this::execute);
    }

    /** Makes a thread runnable. The JDK calls this from its own service threads too, so it never throws or blocks. */
    private void execute(Runnable thread) {
        Carrier carrier = currentCarrier();
        ProcessorLoop processor = carrier == null ? null : carrier.processor;
        if (carrier != null && processor != null) {
            if (carrier.holding) {
                processor.runQueue.add(thread);
                return;
            }
            if (processor.ownership.hold(carrier.ticket)) {
                try {
                    processor.runQueue.add(thread);
                } finally {
                    processor.ownership.letGo(carrier.ticket);
                }
                // A thread that has just yielded leaves its processor free to run it again.
                if (Thread.currentThread().isVirtual()) {
                    wakeOne();
                }
                return;
            }
        }
        injected.add(thread);
        if (isStopped()) {
            releaseInjected();
        } else if (!wakeOne() && blockingCalls.get() > 0) {
            monitor.hurry();
        }
    }

    /** Called before each I/O call, to give other threads a turn now and then. */
    public void checkpoint() {
        if (VirtualThreads.currentCarrier() instanceof Carrier carrier && carrier.spendCall()) {
            Thread.yield();
        }
    }

    @Override
    public int size() {
        return processors.size();
    }

    @Override
    public Processor get(int index) {
        return processors.get(index);
    }

    @Override
    public @Nullable Processor enter() {
        Carrier carrier = currentCarrier();
        ProcessorLoop processor = carrier == null ? null : carrier.processor;
        if (carrier == null || processor == null || !processor.ownership.hold(carrier.ticket)) {
            return null;
        }
        carrier.holding = true;
        return processor;
    }

    @Override
    public int currentIndex() {
        ProcessorLoop processor = currentProcessor();
        return processor == null ? -1 : processor.index();
    }

    @Override
    public Processor forOutsider() {
        return get((int) (Thread.currentThread().threadId() % size()));
    }

    @Override
    public Buffer borrow(int bytes) {
        Buffer buffer = null;
        Processor processor = enter();
        if (processor != null) {
            try {
                buffer = processor.buffers().acquire(bytes);
            } finally {
                processor.exit();
            }
        }
        if (buffer != null) {
            return buffer;
        }
        countFallback();
        return pool.unpooled(bytes);
    }

    @Override
    public void countFallback() {
        count(Counter.FALLBACKS, 1);
        new EmptyPoolEvent().commit();
    }

    /** A handoff in the instant after the look at the processor can lose a count; taking hold would cost more. */
    @Override
    public void count(Counter counter, long amount) {
        ProcessorLoop processor = currentProcessor();
        if (processor != null) {
            processor.count(counter, amount);
        } else {
            outsideCounts.addAndGet(ProcessorLoop.slot(counter), amount);
        }
    }

    @Override
    public Timer schedule(long delayNanos, Runnable action) {
        long dueNanos = System.nanoTime() + delayNanos;
        if (enter() instanceof ProcessorLoop processor) {
            try {
                Timers.Entry entry = processor.timers.new Entry(dueNanos, action);
                processor.timers.add(entry);
                return entry;
            } finally {
                processor.exit();
            }
        }
        ProcessorLoop processor = processors.get(forOutsider().index());
        Timers.Entry entry = processor.timers.new Entry(dueNanos, action);
        processor.post(() -> processor.timers.add(entry));
        return entry;
    }

    /** Go's {@code entersyscall} and {@code exitsyscall}. */
    @Override
    public long blockingCall(CallHistory history, int number, long a1, long a2, long a3, long a4) {
        Carrier carrier = currentCarrier();
        ProcessorLoop processor = carrier == null ? null : carrier.processor;
        long ticket = carrier == null ? 0 : carrier.ticket;
        boolean marked = processor != null && processor.ownership.beginSyscall(ticket);
        blockingCalls.incrementAndGet();
        if (processor != null && marked) {
            processor.syscalls.incrementAndGet();
            long observed = processor.ownership.observe();
            if (history.expectsSlow()
                    && isWanted(processor)
                    && Ownership.turn(observed) == Ownership.turn(ticket)
                    && handOff(processor, observed) == Handoff.NO_CARRIER) {
                count(Counter.HANDOFFS_REFUSED, 1);
            }
        }
        long startNanos = System.nanoTime();
        long result;
        do {
            result = Syscalls.call(number, a1, a2, a3, a4, 0, 0);
        } while (result == -EINTR && number != SYS_close);
        history.record(System.nanoTime() - startNanos);
        blockingCalls.decrementAndGet();
        if (processor != null && !(marked && processor.ownership.endSyscall(ticket))) {
            // As in Go, a thread without a processor queues for one, and its carrier becomes a spare.
            Thread.yield();
        }
        return result;
    }

    /** Sockets and pipes are work that can arrive at any time, so with one open a blocking call gives way. */
    public void addPollables(int change) {
        pollables.addAndGet(change);
    }

    boolean isWanted(ProcessorLoop processor) {
        return processor.hasRunnable() || processor.hasPosts() || hasInjected() || pollables.get() > 0;
    }

    Handoff handOff(ProcessorLoop processor, long observed) {
        boolean syscall = Ownership.isInSyscall(observed);
        Phase now = phase;
        // A stopped processor's poller is not used again, so even one that is bound to its carrier can go.
        boolean movable = now == Phase.STOPPED || processor.poller().canHandOff();
        if (!movable || Ownership.isHeld(observed) || !(handoff || now != Phase.RUNNING)) {
            return Handoff.NOT_DONE;
        }
        Carrier spare = carriers.reserve(now != Phase.RUNNING);
        if (spare == null) {
            return Handoff.NO_CARRIER;
        }
        if (!processor.ownership.seize(observed)) {
            carriers.addSpare(spare);
            return Handoff.NOT_DONE;
        }
        count(syscall ? Counter.SYSCALL_HANDOFFS : Counter.HANDOFFS, 1);
        spare.assign(processor);
        HandoffEvent.emit(processor.index(), syscall);
        return Handoff.DONE;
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

    void endSleep(ProcessorLoop processor) {
        claimSleeper(processor);
        monitor.resume();
    }

    boolean wakeOne() {
        if (sleepers.get() > 0) {
            for (int i = 0; i < size(); i++) {
                if (processors.get(i).wake()) {
                    return true;
                }
            }
        }
        return false;
    }

    /** A loop threw. Reports it, and has the runtime closed so that no caller waits for ever. */
    void fail(Throwable broken) {
        Runnable failed = onFailure.getAndSet(null);
        if (failed != null) {
            Thread carrier = Thread.currentThread();
            carrier.getUncaughtExceptionHandler().uncaughtException(carrier, broken);
            Thread.ofPlatform().name("ringpoll-failure").daemon().start(failed);
        }
        LockSupport.parkNanos(1_000_000);
    }

    public void beginClose() {
        phase = Phase.CLOSING;
    }

    /** Returns once no processor runs. Threads that remain, the caller among them, move to {@link Survivors}. */
    public void stop() {
        phase = Phase.STOPPED;
        processors.forEach(ProcessorLoop::wake);
        releaseInjected();
        Uninterruptibly.await(running::await);
        Uninterruptibly.await(monitor.stop()::join);
        for (Carrier carrier : retiredCarriers) {
            Uninterruptibly.await(carrier::join);
        }
        for (Carrier carrier : carriers.dismissSpares()) {
            Uninterruptibly.await(carrier::join);
        }
    }

    boolean isStopped() {
        return phase == Phase.STOPPED;
    }

    void retired(Carrier carrier) {
        retiredCarriers.add(carrier);
        running.countDown();
    }

    public List<Map<Counter, Long>> countsByProcessor() {
        return processors.stream().map(ProcessorLoop::counts).toList();
    }

    /** What was counted off any processor, and the scheduler's gauges. */
    public long countOutside(Counter counter) {
        return switch (counter) {
            case CARRIERS -> carriers.alive();
            case BLOCKING_CALLS -> blockingCalls.get();
            default -> outsideCounts.get(ProcessorLoop.slot(counter));
        };
    }

    private void releaseInjected() {
        for (Runnable thread = injected.poll(); thread != null; thread = injected.poll()) {
            Survivors.execute(thread);
        }
    }

    private @Nullable ProcessorLoop victimFor(ProcessorLoop thief) {
        for (int i = 1; i < size(); i++) {
            ProcessorLoop victim = processors.get((thief.index() + i) % size());
            if (victim.hasRunnable()) {
                return victim;
            }
        }
        return null;
    }

    private @Nullable Carrier currentCarrier() {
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
