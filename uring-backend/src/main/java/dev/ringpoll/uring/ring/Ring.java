package dev.ringpoll.uring.ring;

import static dev.ringpoll.linux.Abi.EAGAIN;
import static dev.ringpoll.linux.Abi.EBUSY;
import static dev.ringpoll.linux.Abi.ECANCELED;
import static dev.ringpoll.linux.Abi.EEXIST;
import static dev.ringpoll.linux.Abi.EINTR;
import static dev.ringpoll.linux.Abi.ENOBUFS;
import static dev.ringpoll.linux.Abi.ENOMEM;
import static dev.ringpoll.linux.Abi.ETIME;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_CQE_F_MORE;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_OP_ASYNC_CANCEL;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_SQ_CQ_OVERFLOW;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_SQ_TASKRUN;
import static dev.ringpoll.uring.kernel.UringAbi.IOSQE_FIXED_FILE;

import dev.ringpoll.Counter;
import dev.ringpoll.jdk.OptionalModules;
import dev.ringpoll.linux.Errno;
import dev.ringpoll.spi.Processor;
import dev.ringpoll.uring.RingMode;
import dev.ringpoll.uring.SubmitMode;
import dev.ringpoll.uring.UringCounter;
import dev.ringpoll.uring.kernel.CompletionQueue;
import dev.ringpoll.uring.kernel.Queues;
import dev.ringpoll.uring.kernel.Sqe;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A ring's operations, from their start to their end. Only the thread that holds its processor calls it. */
public final class Ring {
    /** The pause before offering entries again to a kernel that was short of memory for them. */
    public static final long RETRY_NANOS = 1_000_000;

    private static final int COMPLETIONS_WITH_MANY_SOCKETS = 32;

    public final Processor processor;
    public final ReceiveBuffers buffers;
    /** For sockets that read ahead small messages. The same as {@code buffers} where one size serves all. */
    public final ReceiveBuffers smallBuffers;

    final List<ReceiveBuffers> pools;
    public final SendBatch sends;
    public final RingSizer sizer = new RingSizer();
    public Queues queues;

    private final SubmitMode submitMode;
    private final @Nullable FixedDescriptors fixedDescriptors;
    private final Predicate<Sqe> allowed;
    private final OperationTable table = new OperationTable();
    private final CompletionQueue.Consumer completions = this::complete;

    /** A list of the operations that wait for room in the queue. Each has an owner, so they are bounded. */
    private @Nullable Operation firstPending;

    private @Nullable Operation lastPending;
    /** Counts the carriers that have had this ring's queues. */
    private int epoch;
    /** Operations in the kernel for which a cancel has been queued. */
    private int cancelling;
    /** The most completions that a poll of a deferred ring asks for. */
    private int batch;
    /** The thread that enters the kernel in the holder's place, if there is one. */
    private @Nullable Delegate issuer;
    /** When the queues were last replaced. Read by closers. */
    private volatile long replacedNanos = System.nanoTime();

    /** A thread that enters the kernel for the ring's holder. */
    public interface Delegate {
        /** As {@link Queues#enter}. */
        long enter(long timeoutNanos, int batch);
    }

    /**
     * Takes over what it is given.
     *
     * @param pools one, or a pool of large buffers and one of small ones
     * @param allowed what every entry must satisfy; it is checked when assertions are on
     */
    public Ring(
            Processor processor,
            SubmitMode submitMode,
            Queues queues,
            List<ReceiveBuffers> pools,
            SendBatch sends,
            @Nullable FixedDescriptors fixedDescriptors,
            Predicate<Sqe> allowed) {
        this.allowed = allowed;
        this.processor = processor;
        this.submitMode = submitMode;
        this.queues = queues;
        this.pools = pools;
        this.buffers = pools.getFirst();
        this.smallBuffers = pools.getLast();
        this.sends = sends;
        this.fixedDescriptors = fixedDescriptors;
        this.batch = RingSizer.batchFor(queues);
    }

    void start(Operation operation) {
        if (hasRoom()) {
            queue(operation);
        } else {
            addPending(operation);
        }
    }

    /** Whether an entry can be written now. It may submit what is queued to make room. */
    boolean hasRoom() {
        if (firstPending != null || !makeRoomInTable()) {
            return false;
        }
        if (queues.isFull()) {
            processor.count(UringCounter.FULL_QUEUES, 1);
            trySubmit();
        }
        return !queues.isFull();
    }

    /** Queues the entry that was just written. */
    void commit() {
        assert allowed.test(queues.nextEntry());
        queues.commit();
        if (submitMode == SubmitMode.AT_ONCE) {
            trySubmit();
        }
    }

    /** Submits what is queued, and returns whether the kernel is done with the memory of every send. */
    boolean flush() {
        trySubmit();
        return queues.mode != RingMode.SQPOLL && queues.unsubmitted() == 0;
    }

    /** Cancels the operation if the kernel has it. One that is not queued yet sees its flag when its turn comes. */
    void cancel(Operation target) {
        if (target.isCancelWanted() && table.contains(target) && !target.cancelQueued) {
            new Cancel(target.userData).submitHolding(this);
            target.cancelQueued = true;
            cancelling++;
            processor.count(UringCounter.CANCELS, 1);
        }
    }

    boolean isCancelling() {
        return cancelling > 0;
    }

    /** The operations in the submission queue or the kernel. For any thread but the ring's holder it is only a hint. */
    public int operationCount() {
        return table.size();
    }

    public boolean isIdle() {
        return table.size() == 0 && firstPending == null;
    }

    /** Whether an operation has yet to reach the kernel. */
    public boolean hasUnsubmitted() {
        return firstPending != null || queues.unsubmitted() > 0;
    }

    /** Starts an entry for a socket or pipe. */
    public void fill(Sqe sqe, int opcode, RingEndpoint endpoint, long address, int length) {
        sqe.fill(opcode, descriptorFlags(endpoint), endpoint.fd, address, length, 0);
    }

    /** The flags with which an entry names this descriptor. */
    int descriptorFlags(RingEndpoint endpoint) {
        if (fixedDescriptors == null || !fixedDescriptors.install(this, endpoint)) {
            return 0;
        }
        processor.count(UringCounter.FIXED_DESCRIPTOR_USES, 1);
        return IOSQE_FIXED_FILE;
    }

    /** About how many operations would share a system call with one that is queued now, itself included. */
    public int operationsSharingNextPoll() {
        return 1 + processor.runnable() + queues.unpublished();
    }

    public void ranOutOf(ReceiveBuffers pool) {
        if (pool.ranOut()) {
            sizer.exceeded();
        }
    }

    /** Called when another carrier starts to submit to the same queues. */
    void changeCarrier() {
        epoch++;
    }

    /** As {@link Poller#poll}. */
    public void poll(long timeoutNanos) {
        long waitNanos = queues.completions.hasSpilled() ? 0 : timeoutNanos;
        if (firstPending != null || sends.needsNoOp()) {
            queuePending();
            sends.queueNoOp(this);
            // Either may have ended an operation, and so woken its owner.
            waitNanos = sends.needsNoOp() || processor.hasRunnable() ? 0 : waitNanos;
        }
        int wanted = wantedCompletions() - (waitNanos == 0 ? processor.runnable() : 0);
        if (!submit(firstPending == null ? waitNanos : 0, wanted) && waitNanos != 0 && queues.completions.size() == 0) {
            LockSupport.parkNanos(this, RETRY_NANOS);
        }
        reap();
        // A deferred ring ends a cancelled operation behind all that were ready before, and a closer waits for it.
        for (int ahead = table.size(); cancelling > 0 && ahead > 0 && queues.hasFlag(IORING_SQ_TASKRUN); ) {
            submit(0, batch);
            int count = reap();
            ahead = count == 0 ? 0 : ahead - count;
        }
    }

    /** Takes the completions that are there, without entering the kernel. Returns how many. */
    public int reap() {
        if (queues.completions.hasSpilled() || queues.hasFlag(IORING_SQ_CQ_OVERFLOW)) {
            sizer.exceeded();
            processor.count(UringCounter.OVERFLOWS, 1);
            if (OptionalModules.HAS_JFR) {
                OverflowEvent.emit(processor.index());
            }
        }
        int count = queues.completions.reap(completions);
        sizer.completed(count);
        processor.count(Counter.EVENTS, count);
        return count;
    }

    /**
     * Abandons deferred queues, and resubmits every operation on fresh ones. The old queues must have no completion
     * left; {@code Abandonment} says why nothing is lost then. It allocates nothing, and cannot fail.
     *
     * @param newIssuer the thread that has enabled the fresh queues, or null if the caller has
     */
    public void replaceQueues(Queues fresh, @Nullable Delegate newIssuer) {
        Queues old = queues;
        for (int i = 0; i < old.unsubmitted(); i++) {
            if (SendBatch.isSend(old.unsubmittedUserData(i))) {
                sends.failed(old.unsubmittedUserData(i), -ECANCELED);
            }
        }
        for (int i = 0; i < pools.size(); i++) {
            pools.get(i).moveTo(fresh);
        }
        replacedNanos = System.nanoTime();
        processor.count(UringCounter.MOVED_REQUESTS, table.size());
        for (int slot = 0; table.size() > 0; slot++) {
            Operation operation = table.take(slot);
            if (operation != null) {
                operation.wasAbandoned = true;
                addPending(operation);
            }
        }
        cancelling = 0;
        queues = fresh;
        issuer = newIssuer;
        batch = RingSizer.batchFor(fresh);
        old.closeDespiteFullHeap();
    }

    long replacedNanos() {
        return replacedNanos;
    }

    public void close() {
        table.notifyRingClosed();
        queues.unregisterBufferRings();
        pools.forEach(ReceiveBuffers::close);
        queues.close();
        sends.free();
    }

    public static void expect(String call, long result) {
        if (result < 0) {
            throw new IllegalStateException(call + ": " + Errno.describe(result));
        }
    }

    /**
     * With a large batch, a writer's next message arrives together with the completion of its send, so it parks once
     * for both. With too many sockets for that, a large batch only evicts each socket from the CPU's caches between its
     * read and its write.
     */
    private int wantedCompletions() {
        boolean manySockets = table.size() >= 2 * batch;
        return manySockets && issuer == null ? Math.min(batch, COMPLETIONS_WITH_MANY_SOCKETS) : batch;
    }

    /** Queues at most one submission queue's worth, so that threads get to run while a long pending list drains. */
    private void queuePending() {
        for (Operation next = firstPending;
                next != null && makeRoomInTable() && !queues.isFull();
                next = firstPending) {
            firstPending = next.nextPending;
            lastPending = firstPending == null ? null : lastPending;
            next.nextPending = null;
            queue(next);
        }
    }

    private void addPending(Operation operation) {
        if (lastPending == null) {
            firstPending = operation;
        } else {
            lastPending.nextPending = operation;
        }
        lastPending = operation;
    }

    private boolean makeRoomInTable() {
        try {
            table.makeRoom();
            return true;
        } catch (OutOfMemoryError _) {
            return false;
        }
    }

    /**
     * For callers in the middle of starting an operation, which must neither wait for an issuer nor get an
     * {@link OutOfMemoryError}.
     */
    private void trySubmit() {
        try {
            if (issuer == null) {
                submit(0, 0);
            }
        } catch (OutOfMemoryError _) {
            // The entries stay queued for the next poll.
        }
    }

    private void queue(Operation operation) {
        Sqe sqe = queues.nextEntry();
        int error;
        try {
            error = operation.isCancelWanted() ? -ECANCELED : operation.prepare(this, sqe) ? 0 : -ENOBUFS;
        } catch (OutOfMemoryError _) {
            // Its owner tries again. ENOMEM would reach the caller of a poll as an error of the socket.
            error = -ECANCELED;
        }
        if (error != 0) {
            operation.onRefused(this, error);
            operation.finish(this, error);
            return;
        }
        operation.epoch = epoch;
        operation.cancelQueued = false;
        sqe.setUserData(table.add(operation));
        commit();
    }

    /**
     * Enters the kernel if there is a reason to. Returns false if it took nothing: it is short of memory, or the ring is
     * deferred and the carrier has yet to adopt it.
     */
    private boolean submit(long timeoutNanos, int wanted) {
        buffers.replenish();
        smallBuffers.replenish();
        int added = queues.publish();
        if (added > 0) {
            processor.count(UringCounter.SUBMISSIONS, added);
            processor.count(UringCounter.SUBMIT_BATCHES, 1);
        }
        if (timeoutNanos == 0 && !queues.needsEnter()) {
            return true;
        }
        processor.count(Counter.POLLS, 1);
        long result;
        if (issuer == null) {
            result = queues.enter(timeoutNanos, wanted);
        } else {
            processor.count(UringCounter.DELEGATED_POLLS, 1);
            result = issuer.enter(timeoutNanos, wanted);
        }
        if (result == -EAGAIN || result == -EBUSY || result == -ENOMEM || result == -EEXIST) {
            return false;
        }
        if (result < 0 && result != -EINTR && result != -ETIME) {
            expect("io_uring_enter", result);
        }
        return true;
    }

    private void complete(long userData, int result, int flags) {
        if (SendBatch.isSend(userData)) {
            sends.failed(userData, result);
            return;
        }
        Operation operation = table.get(userData);
        operation.onCompletion(this, result, flags);
        if (result == -ENOBUFS) {
            processor.count(UringCounter.NO_BUFFERS, 1);
        }
        if (result == -ECANCELED && !operation.isCancelWanted()) {
            processor.count(UringCounter.RESUBMITS, 1);
        }
        if ((flags & IORING_CQE_F_MORE) == 0) {
            table.take((int) userData);
            cancelling -= operation.cancelQueued ? 1 : 0;
            operation.finish(this, result);
        } else if (operation.epoch != epoch) {
            // A multishot operation from before a handoff keeps waking the old carrier. Its owner will arm a new one.
            operation.cancelHolding(this);
        }
    }

    /** Cancels by {@code user_data}, because a cancel by descriptor scans every waiting operation. */
    private static final class Cancel extends Operation {
        private final long target;

        Cancel(long target) {
            this.target = target;
        }

        @Override
        protected boolean prepare(Ring ring, Sqe sqe) {
            sqe.fill(IORING_OP_ASYNC_CANCEL, -1, target, 0);
            return true;
        }
    }
}
