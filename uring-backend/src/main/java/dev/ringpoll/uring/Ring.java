package dev.ringpoll.uring;

import static dev.ringpoll.linux.Abi.EAGAIN;
import static dev.ringpoll.linux.Abi.EBUSY;
import static dev.ringpoll.linux.Abi.ECANCELED;
import static dev.ringpoll.linux.Abi.EINTR;
import static dev.ringpoll.linux.Abi.ENOBUFS;
import static dev.ringpoll.linux.Abi.ENOMEM;
import static dev.ringpoll.linux.Abi.ETIME;
import static dev.ringpoll.linux.Abi.POLLIN;
import static dev.ringpoll.uring.UringAbi.IORING_CQE_F_MORE;
import static dev.ringpoll.uring.UringAbi.IORING_ENTER_SQ_WAIT;
import static dev.ringpoll.uring.UringAbi.IORING_ENTER_SQ_WAKEUP;
import static dev.ringpoll.uring.UringAbi.IORING_OP_ASYNC_CANCEL;
import static dev.ringpoll.uring.UringAbi.IORING_OP_POLL_ADD;
import static dev.ringpoll.uring.UringAbi.IORING_POLL_ADD_MULTI;
import static dev.ringpoll.uring.UringAbi.IORING_REGISTER_ENABLE_RINGS;
import static dev.ringpoll.uring.UringAbi.IORING_SQ_CQ_OVERFLOW;
import static dev.ringpoll.uring.UringAbi.IORING_SQ_NEED_WAKEUP;
import static dev.ringpoll.uring.UringAbi.IORING_SQ_TASKRUN;
import static dev.ringpoll.uring.UringAbi.IOSQE_FIXED_FILE;

import dev.ringpoll.Counter;
import dev.ringpoll.Statistic;
import dev.ringpoll.linux.Errno;
import dev.ringpoll.linux.EventFd;
import dev.ringpoll.spi.Poller;
import dev.ringpoll.spi.Processor;
import java.lang.invoke.VarHandle;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** A processor's ring. Only the processor's holder calls it, except for {@link #wake}. */
final class Ring implements Poller {
    /** How long Go lets busy processors go without polling. */
    private static final long BUSY_POLL_NANOS = 10_000_000;
    /** The pause before offering entries again to a kernel that was short of memory for them. */
    private static final long RETRY_NANOS = 1_000_000;

    /** For fewer sends, the parks and copies that the ring needs cost more than the system calls that it saves. */
    private static final int SMALLEST_BATCH = 6;

    final Processor processor;
    final Queues queues;
    final ReceiveBuffers buffers;
    /** For sockets that read ahead small messages. The same as {@code buffers} where one size serves all. */
    final ReceiveBuffers smallBuffers;

    final SendBatch sends;

    private final RingMode mode;
    private final SubmitMode submitMode;
    private final EventFd wakeUp;
    private final @Nullable FixedDescriptors fixedDescriptors;
    private final OperationTable table = new OperationTable();
    private final List<ReceiveBuffers> pools;
    private final Queues.Completions completions = this::complete;

    /** A list of the requests that found the queue full even after submitting it. Each has an owner, so they are bounded. */
    private @Nullable Operation backlog;

    private @Nullable Operation backlogEnd;

    private WakePoll wakePoll = new WakePoll();
    /** Counts the carriers that have had this ring. */
    private int epoch;

    private long lastEnterNanos;

    /** Takes over what it is given. The pools are one, or a pool of large buffers and one of small ones. */
    Ring(
            Processor processor,
            Settings settings,
            Queues queues,
            EventFd wakeUp,
            List<ReceiveBuffers> pools,
            SendBatch sends,
            @Nullable FixedDescriptors fixedDescriptors) {
        this.processor = processor;
        this.mode = settings.ring();
        this.submitMode = settings.submit();
        this.queues = queues;
        this.wakeUp = wakeUp;
        this.pools = pools;
        this.buffers = pools.getFirst();
        this.smallBuffers = pools.getLast();
        this.sends = sends;
        this.fixedDescriptors = fixedDescriptors;
    }

    void start(Operation operation) {
        if (hasRoom()) {
            queue(operation);
            return;
        }
        if (backlogEnd == null) {
            backlog = operation;
        } else {
            backlogEnd.nextInBacklog = operation;
        }
        backlogEnd = operation;
    }

    /** Whether an entry can be written now. It may submit what is queued to make room. */
    boolean hasRoom() {
        return backlog == null && makeRoom();
    }

    /** Queues the entry that was just written. */
    void commit() {
        queues.commit();
        if (submitMode == SubmitMode.AT_ONCE) {
            trySubmit();
        }
    }

    /** Submits what is queued, and returns whether the kernel is done with the memory of every send. */
    boolean flush() {
        trySubmit();
        return mode != RingMode.SQPOLL && queues.unsubmitted() == 0;
    }

    /** Cancels the request if the kernel has it. One that is not queued yet sees its flag when its turn comes. */
    void cancel(Operation target) {
        if (target.isCancelWanted() && table.contains(target)) {
            processor.count(UringCounter.CANCELS, 1);
            new Cancel(target.userData).submitHolding(this);
            // A caller waits for this, so not even a busy processor puts it off.
            lastEnterNanos -= BUSY_POLL_NANOS;
        }
    }

    /** Starts an entry for a socket or pipe. */
    void fill(long sqe, int opcode, UringEndpoint endpoint, long address, int length) {
        Sqe.fill(sqe, opcode, descriptorFlags(endpoint), endpoint.fd, address, length, 0);
    }

    /** The flags with which an entry names this descriptor. */
    int descriptorFlags(UringEndpoint endpoint) {
        if (fixedDescriptors == null || !fixedDescriptors.install(this, endpoint)) {
            return 0;
        }
        processor.count(UringCounter.FIXED_DESCRIPTOR_USES, 1);
        return IOSQE_FIXED_FILE;
    }

    /** Whether a request queued now would share its system call with enough others to gain. */
    boolean hasBatch() {
        return 1 + processor.runnable() + queues.unpublished() >= SMALLEST_BATCH;
    }

    @Override
    public void adopt() {
        if (epoch++ == 0 && mode == RingMode.DEFERRED) {
            // The thread that enables such a ring becomes its one issuer.
            expect("enabling the ring", queues.register(IORING_REGISTER_ENABLE_RINGS, 0, 0));
        }
        // A request is finished by the thread that submitted it, and the last carrier may be stuck.
        WakePoll fresh = new WakePoll();
        if (wakePoll.isInFlight()) {
            wakePoll.cancelHolding(this);
        }
        wakePoll = fresh;
        wakePoll.submitHolding(this);
    }

    @Override
    public void poll(long timeoutNanos) {
        if (submitMode == SubmitMode.WHEN_IDLE && isTooBusyToPoll()) {
            return;
        }
        for (Operation next = backlog; next != null && makeRoom(); next = backlog) {
            backlog = next.nextInBacklog;
            backlogEnd = backlog == null ? null : backlogEnd;
            next.nextInBacklog = null;
            queue(next);
        }
        sends.seal(this);
        if (queues.hasFlag(IORING_SQ_CQ_OVERFLOW)) {
            processor.count(UringCounter.OVERFLOWS, 1);
            OverflowEvent event = new OverflowEvent();
            event.processor = processor.index();
            event.commit();
        }
        // Emptying the backlog may have ended a request and so woken its owner.
        long waitNanos = processor.hasRunnable() || queues.hasCompletions() || sends.isOpen() ? 0 : timeoutNanos;
        if (!submit(backlog == null ? waitNanos : 0) && waitNanos != 0 && !queues.hasCompletions()) {
            LockSupport.parkNanos(this, RETRY_NANOS);
        }
        processor.count(Counter.EVENTS, queues.reap(completions));
    }

    @Override
    public void wake() {
        wakeUp.signal();
    }

    @Override
    public boolean canHandOff() {
        return mode != RingMode.DEFERRED;
    }

    @Override
    public boolean holdsSpareMemory() {
        return buffers.holdsSpareMemory() || smallBuffers.holdsSpareMemory();
    }

    @Override
    public void trim() {
        pools.forEach(pool -> pool.trim(this));
    }

    long gauge(Statistic gauge) {
        return switch (gauge) {
            case Counter.POOL_BYTES -> sum(pool -> pool.pool.allocatedBytes());
            case Counter.POOL_BYTES_IN_USE -> sum(ReceiveBuffers::bytesInUse);
            case UringCounter.RING_BYTES ->
                queues.mappedBytes() + SendBatch.STAGING_BYTES + sum(ReceiveBuffers::ringBytes);
            default -> 0;
        };
    }

    void close() {
        table.abandonAll();
        pools.forEach(pool -> pool.close(queues));
        sends.free();
        queues.close();
        wakeUp.close();
    }

    private long sum(ToLongFunction<ReceiveBuffers> amount) {
        return pools.stream().mapToLong(amount).sum();
    }

    private boolean isTooBusyToPoll() {
        long nowNanos = System.nanoTime();
        if (processor.hasRunnable() && nowNanos - lastEnterNanos < BUSY_POLL_NANOS) {
            return true;
        }
        lastEnterNanos = nowNanos;
        return false;
    }

    private boolean makeRoom() {
        try {
            table.makeRoom();
        } catch (OutOfMemoryError _) {
            return false;
        }
        if (!queues.isFull()) {
            return true;
        }
        processor.count(UringCounter.FULL_QUEUES, 1);
        trySubmit();
        return !queues.isFull();
    }

    /** For callers in the middle of starting a request, who must not be stopped by a full heap. */
    private void trySubmit() {
        try {
            submit(0);
        } catch (OutOfMemoryError _) {
            // The entries stay queued for the next poll.
        }
    }

    private void queue(Operation operation) {
        long sqe = queues.nextEntry();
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
        Sqe.setUserData(sqe, table.add(operation));
        commit();
    }

    /** Enters the kernel if there is a reason to. Returns false if it is short of memory and took nothing. */
    private boolean submit(long timeoutNanos) {
        buffers.replenish();
        smallBuffers.replenish();
        int added = queues.publish();
        if (added > 0) {
            processor.count(UringCounter.SUBMISSIONS, added);
            processor.count(UringCounter.SUBMIT_BATCHES, 1);
        }
        int flags = 0;
        boolean mustSubmit = queues.unsubmitted() > 0;
        if (mode == RingMode.SQPOLL && mustSubmit) {
            // The kernel's thread sets its flag and then reads the tail; we stored the tail and now read the flag.
            VarHandle.fullFence();
            flags = (queues.hasFlag(IORING_SQ_NEED_WAKEUP) ? IORING_ENTER_SQ_WAKEUP : 0)
                    | (queues.isFull() ? IORING_ENTER_SQ_WAIT : 0);
            mustSubmit = flags != 0;
        }
        if (!mustSubmit && timeoutNanos == 0 && !queues.hasFlag(IORING_SQ_CQ_OVERFLOW | IORING_SQ_TASKRUN)) {
            return true;
        }
        processor.count(Counter.POLLS, 1);
        long result = queues.enter(flags, timeoutNanos);
        if (result == -EAGAIN || result == -EBUSY || result == -ENOMEM) {
            return false;
        }
        if (result != -EINTR && result != -ETIME) {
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
            table.remove(userData);
            operation.finish(this, result);
        } else if (operation.epoch != epoch) {
            // A multishot request from before a handoff keeps waking the old carrier. Its owner will arm a new one.
            operation.cancelHolding(this);
        }
    }

    private static void expect(String call, long result) {
        if (result < 0) {
            throw new IllegalStateException(call + ": " + Errno.describe(result));
        }
    }

    /** By {@code user_data}: a cancel by descriptor scans every waiting request. */
    private static final class Cancel extends Operation {
        private final long target;

        Cancel(long target) {
            this.target = target;
        }

        @Override
        boolean prepare(Ring ring, long sqe) {
            Sqe.fill(sqe, IORING_OP_ASYNC_CANCEL, -1, target, 0);
            return true;
        }
    }

    /**
     * Turns each signal into a completion. The eventfd is never drained, so a poll that is armed anew completes at once,
     * and no signal can fall between two polls.
     */
    private final class WakePoll extends Operation {
        @Override
        boolean prepare(Ring ring, long sqe) {
            Sqe.fill(sqe, IORING_OP_POLL_ADD, wakeUp.fd(), 0, IORING_POLL_ADD_MULTI);
            Sqe.setOperationFlags(sqe, POLLIN);
            return true;
        }

        @Override
        void onFinished() {
            if (this == wakePoll && !isCancelWanted()) {
                // Any other error would come again at once, for ever.
                expect("polling for wake-ups", isStop(result) || result == -ENOMEM ? 0 : result);
                submitHolding(Ring.this);
            }
        }
    }
}
