package dev.ringpoll.uring.files;

import static dev.ringpoll.linux.Abi.ECANCELED;
import static dev.ringpoll.linux.Abi.EINTR;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_CQE_F_MORE;

import dev.ringpoll.Counter;
import dev.ringpoll.jdk.FullHeap;
import dev.ringpoll.linux.EventFd;
import dev.ringpoll.linux.SyscallThread;
import dev.ringpoll.spi.Poller;
import dev.ringpoll.spi.Processor;
import dev.ringpoll.spi.Processors;
import dev.ringpoll.thread.Uninterruptibly;
import dev.ringpoll.uring.RingMode;
import dev.ringpoll.uring.UringCounter;
import dev.ringpoll.uring.kernel.CompletionQueue;
import dev.ringpoll.uring.kernel.Queues;
import dev.ringpoll.uring.kernel.Sqe;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A processor's ring for regular files, with a thread of its own that starts on first use. The kernel finishes a
 * request on the thread that submitted it, and interrupts that thread to do so. On a carrier, that would end users'
 * native calls with EINTR, and make every request wait for a carrier that is stuck.
 *
 * <p>Requests reach the thread at the end of their pass, and come back in batches too, so the two switches between
 * threads are shared by many.
 */
final class FileRing implements AutoCloseable {
    private static final int SQ_ENTRIES = 64;
    /** Requests beyond this many wait their turn. It is about what a device's queue holds. */
    private static final int SLOTS = 256;

    private static final long WAKE_POLL = -1;
    private static final long RETRY_NANOS = 1_000_000;

    private final Processors processors;
    private final Processor processor;
    private final Queues queues;
    private final EventFd wakeUp;
    private final RequestStack incoming = new RequestStack();
    private final RequestStack finished = new RequestStack();
    private final Runnable wakeThread = this::wakeThread;
    private final Runnable wakeCallers = this::wakeCallers;
    private final CompletionQueue.Consumer completions = this::complete;

    /** Written under this object's monitor. */
    private volatile @Nullable Thread thread;

    private volatile boolean closed;
    /** Set before the thread looks at {@code incoming}, and read after a request is put there. */
    private volatile boolean waitsInRing;

    /** By {@code user_data}. This and the fields below are accessed only by the ring's thread. */
    private final @Nullable FileRequest[] inFlight = new FileRequest[SLOTS];

    private final int[] freeSlots = IntStream.range(0, SLOTS).toArray();
    private int freeCount = SLOTS;
    /** The oldest request that has no slot yet. */
    private @Nullable FileRequest waiting;

    private boolean wakePollArmed;
    private boolean mustWakeCallers;

    FileRing(Processors processors, int index) throws IOException {
        this.processors = processors;
        this.processor = processors.get(index);
        queues = new Queues(SQ_ENTRIES, SLOTS, RingMode.COOPERATIVE);
        try {
            wakeUp = new EventFd();
        } catch (IOException e) {
            queues.close();
            throw e;
        }
    }

    /** Waits for the request's end, and returns its result. That is ECANCELED if the ring could not take it. */
    int run(FileRequest request) {
        if (thread == null && !tryStart()) {
            return -ECANCELED;
        }
        if (incoming.push(request)) {
            processor.post(wakeThread);
        }
        return request.awaitResult();
    }

    long mappedBytes() {
        return queues.mappedBytes();
    }

    /** No request may be under way. */
    @Override
    public synchronized void close() {
        closed = true;
        Thread started = thread;
        if (started != null) {
            wakeThread();
            Uninterruptibly.await(started::join);
        }
        queues.close();
        wakeUp.close();
    }

    private synchronized boolean tryStart() {
        try {
            if (thread == null) {
                Thread fresh = new SyscallThread("ringpoll-files-" + processor.index()) {
                    @Override
                    protected void work() {
                        serve();
                    }
                };
                fresh.start();
                thread = fresh;
            }
            return true;
        } catch (OutOfMemoryError _) {
            return false;
        }
    }

    private void wakeThread() {
        if (waitsInRing) {
            wakeUp.signal();
        } else {
            LockSupport.unpark(thread);
        }
    }

    private void wakeCallers() {
        for (FileRequest request = finished.takeAll(); request != null; request = request.next) {
            request.end();
        }
    }

    private void serve() {
        while (!closed) {
            try {
                queueRequests();
                if (freeCount == SLOTS) {
                    awaitRequests();
                } else {
                    enter();
                }
                queues.completions.reap(completions);
            } catch (OutOfMemoryError _) {
                FullHeap.pause();
            }
            if (mustWakeCallers) {
                mustWakeCallers = false;
                processor.post(wakeCallers);
            }
        }
    }

    private void queueRequests() {
        if (!wakePollArmed && !queues.isFull()) {
            Sqe sqe = queues.nextEntry();
            sqe.fillWakePoll(wakeUp);
            sqe.setUserData(WAKE_POLL);
            queues.commit();
            wakePollArmed = true;
        }
        if (waiting == null) {
            waiting = incoming.takeAll();
        }
        for (FileRequest request = waiting; request != null && freeCount > 0 && !queues.isFull(); request = waiting) {
            waiting = request.next;
            int slot = freeSlots[--freeCount];
            inFlight[slot] = request;
            Sqe sqe = queues.nextEntry();
            request.prepare(sqe);
            sqe.setUserData(slot);
            queues.commit();
        }
    }

    private void awaitRequests() {
        if (incoming.isEmpty()) {
            Thread.interrupted();
            LockSupport.park(this);
        }
    }

    private void enter() {
        processors.count(UringCounter.SUBMISSIONS, queues.publish());
        processors.count(Counter.POLLS, 1);
        long result;
        waitsInRing = true;
        try {
            boolean hasMore = freeCount > 0 && (waiting != null || !incoming.isEmpty());
            result = queues.enter(hasMore ? 0 : Poller.FOREVER, 0);
        } finally {
            waitsInRing = false;
        }
        if (result < 0 && result != -EINTR) {
            // The kernel is short of memory, or a seccomp filter has come since the start.
            for (int i = 0; i < queues.unsubmitted(); i++) {
                complete(queues.unsubmittedUserData(i), -ECANCELED, 0);
            }
            queues.withdrawUnsubmitted();
            LockSupport.parkNanos(this, RETRY_NANOS);
        }
    }

    private void complete(long userData, int result, int flags) {
        if (userData == WAKE_POLL) {
            wakePollArmed = (flags & IORING_CQE_F_MORE) != 0;
            return;
        }
        int slot = (int) userData;
        FileRequest request = Objects.requireNonNull(inFlight[slot]);
        inFlight[slot] = null;
        freeSlots[freeCount++] = slot;
        request.result = result;
        mustWakeCallers |= finished.push(request);
    }
}
