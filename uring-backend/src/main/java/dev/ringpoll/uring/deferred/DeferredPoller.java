package dev.ringpoll.uring.deferred;

import static dev.ringpoll.linux.Abi.POLLIN;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_OP_POLL_ADD;

import dev.ringpoll.BackendUnavailableException;
import dev.ringpoll.Statistic;
import dev.ringpoll.linux.EventFd;
import dev.ringpoll.uring.RingMode;
import dev.ringpoll.uring.RingSizes;
import dev.ringpoll.uring.UringCounter;
import dev.ringpoll.uring.kernel.Queues;
import dev.ringpoll.uring.kernel.Sqe;
import dev.ringpoll.uring.ring.Operation;
import dev.ringpoll.uring.ring.Ring;
import dev.ringpoll.uring.ring.RingPoller;
import dev.ringpoll.uring.ring.RingSizer;
import dev.ringpoll.uring.ring.Settings;
import dev.ringpoll.uring.ring.Sizing;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A processor's use of a deferred ring, which only one thread can enter. When the processor goes to another carrier,
 * the ring is <i>rescued</i>: its queues are abandoned, and its operations are resubmitted on new ones. It grows and
 * shrinks in the same way. Only some operations allow that ({@link Abandonment}). File operations do not, so files have
 * a cooperative ring.
 */
public final class DeferredPoller extends RingPoller {
    /** The approximate cost of replacing a ring: a fixed part, and a part for each operation that is resubmitted. */
    private static final long NEW_RING_NANOS = 200_000;

    private static final long NANOS_PER_OPERATION = 2_000;
    /** Rescues may take 1/RESCUE_SHARE of the time. While stalls recur faster, the ring has an {@link Issuer}. */
    private static final int RESCUE_SHARE = 50;

    private static final int MAX_RESCUES_OWED = 3;

    private final Settings settings;
    private final RingSizes limits;
    private final RingSizes reserveSizes;
    private final int maxEntries;
    private final Ring files;
    private final Operation filePoll = new FilePoll();

    /**
     * Small spare queues, for a rescue at which the kernel refuses new ones. The monitor may also supply them. Only the
     * processor's holder takes them, and only between turns, so they cannot disappear while a thread that might get
     * stuck is running.
     */
    private final AtomicReference<@Nullable Queues> reserve;
    /**
     * The carrier or {@link Issuer} that can enter the ring. It changes only once the former one's ring has no buffers.
     */
    private volatile @Nullable Thread owner;
    /** The first adoption is repeated if it finds the heap full, and a ring can be enabled only once. */
    private boolean enabled;
    /** The time from which a rescue at each of the recent handoffs would have fitted within RESCUE_SHARE. */
    private long affordableNanos = System.nanoTime();

    public DeferredPoller(Ring ring, Ring files, Queues reserve, EventFd wakeUp, Settings settings, RingSizes limits) {
        super(ring, settings.submit(), wakeUp);
        this.files = files;
        this.reserve = new AtomicReference<>(reserve);
        this.settings = settings;
        this.limits = limits;
        this.reserveSizes = Sizing.ofReserve(limits);
        this.maxEntries = Sizing.maxEntries(limits, settings);
    }

    @Override
    public Ring fileRing() {
        return files;
    }

    @Override
    public void adopt() {
        if (owner == null) {
            if (!enabled) {
                Ring.expect("enabling the ring", ring.queues.enable());
                enabled = true;
            }
            super.adopt();
            owner = Thread.currentThread();
        } else if (!Thread.currentThread().equals(owner)) {
            long nowNanos = System.nanoTime();
            long priceNanos = RESCUE_SHARE * replacementNanos();
            long owedNanos = Math.max(0, affordableNanos - nowNanos);
            if (!isDelegated()) {
                rescue(owedNanos > 0);
            }
            affordableNanos = nowNanos + Math.min(owedNanos + priceNanos, MAX_RESCUES_OWED * priceNanos);
        }
    }

    @Override
    public boolean isBoundTo(Thread carrier) {
        return carrier.equals(owner);
    }

    @Override
    public boolean canHandOff() {
        return hasReserve() || isDelegated();
    }

    @Override
    public void prepareHandOff() {
        Queues fresh = hasReserve() ? null : tryOpen(reserveSizes);
        if (fresh != null && !reserve.compareAndSet(null, fresh)) {
            fresh.closeDespiteFullHeap();
        }
    }

    @Override
    public long handoffNanos() {
        return isDelegated() ? 0 : replacementNanos();
    }

    @Override
    public void pollNow(long timeoutNanos) {
        if (files.isIdle()) {
            ring.poll(timeoutNanos);
        } else {
            pollWithFiles(timeoutNanos);
        }
        if (ring.sizer.grow(maxEntries)) {
            resize();
        }
    }

    @Override
    public boolean needsTrim() {
        return super.needsTrim() || isDelegated() || !hasReserve() || ring.sizer.entries() > RingSizer.SMALLEST_ENTRIES;
    }

    @Override
    public void trim() {
        super.trim();
        prepareHandOff();
        boolean stallsHaveEnded = isDelegated() && hasReserve() && System.nanoTime() - affordableNanos > 0;
        if (ring.sizer.shrink()) {
            resize();
        } else if (stallsHaveEnded) {
            tryReplace(false);
        }
    }

    @Override
    public long gauge(Statistic gauge) {
        Queues kept = reserve.get();
        long others = files.queues.mappedBytes() + (kept == null ? 0 : kept.mappedBytes());
        return super.gauge(gauge) + (gauge == UringCounter.RING_BYTES ? others : 0);
    }

    @Override
    public void close() {
        super.close();
        files.close();
        Queues kept = reserve.get();
        if (kept != null) {
            kept.close();
        }
        if (owner instanceof Issuer issuer) {
            issuer.dismiss();
        }
    }

    private void pollWithFiles(long timeoutNanos) {
        files.poll(0);
        boolean mayWait = timeoutNanos != 0 && !ring.processor.hasRunnable();
        long waitNanos = !mayWait ? 0 : files.hasUnsubmitted() ? Ring.RETRY_NANOS : timeoutNanos;
        if (mayWait && files.operationCount() > 0 && !filePoll.isInFlight()) {
            filePoll.submitHolding(ring);
        }
        ring.poll(waitNanos);
        files.reap();
    }

    private void rescue(boolean recurring) {
        if (!tryReplace(recurring)) {
            // There is no second reserve, so this ring gets a thread that is never stuck.
            replace(Objects.requireNonNull(reserve.get()), true);
            reserve.set(null);
        }
        ring.processor.count(UringCounter.RESCUES, 1);
    }

    /** If the kernel refuses the new size, the old queues stay. */
    private void resize() {
        if (tryReplace(isDelegated())) {
            ring.processor.count(UringCounter.RESIZES, 1);
        }
    }

    private boolean tryReplace(boolean delegated) {
        long startNanos = System.nanoTime();
        while (ring.reap() > 0) {
            // A completion can start an operation, and submitting that can bring more.
        }
        Queues fresh = tryOpen(Sizing.withEntries(limits, settings, ring.sizer.entries()));
        if (fresh != null) {
            replace(fresh, delegated);
            ring.processor.count(UringCounter.REPLACEMENT_NANOS, System.nanoTime() - startNanos);
        }
        return fresh != null;
    }

    private void replace(Queues fresh, boolean delegated) {
        Issuer issuer = delegated ? Issuer.tryStart(fresh) : null;
        if (issuer == null) {
            Ring.expect("enabling the ring", fresh.enable());
        }
        ring.replaceQueues(fresh, issuer);
        ring.sizer.replaced();
        // Dismissed only now, since the former issuer's exit would run what is left in the old ring.
        if (owner instanceof Issuer former) {
            former.dismiss();
        }
        owner = issuer != null ? issuer : Thread.currentThread();
    }

    private @Nullable Queues tryOpen(RingSizes sizes) {
        try {
            return Queues.open(sizes, RingMode.DEFERRED, settings.bufferGroups());
        } catch (BackendUnavailableException | OutOfMemoryError _) {
            return null;
        }
    }

    private boolean hasReserve() {
        return reserve.get() != null;
    }

    private boolean isDelegated() {
        return owner instanceof Issuer;
    }

    private long replacementNanos() {
        return NEW_RING_NANOS + NANOS_PER_OPERATION * ring.operationCount();
    }

    /** Ends a sleep in the deferred ring when the other ring has a completion. */
    private final class FilePoll extends Operation {
        @Override
        protected boolean prepare(Ring held, Sqe sqe) {
            sqe.fill(IORING_OP_POLL_ADD, files.queues.fd, 0, 0);
            sqe.setOperationFlags(POLLIN);
            return true;
        }
    }
}
