package dev.ringpoll.uring.deferred;

import static dev.ringpoll.linux.Abi.ENOMEM;

import dev.ringpoll.linux.KernelThreads;
import dev.ringpoll.linux.SyscallThread;
import dev.ringpoll.thread.Parking;
import dev.ringpoll.uring.kernel.Queues;
import dev.ringpoll.uring.ring.Ring;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A thread that is a deferred ring's one issuer, and enters the kernel for whoever holds the processor. It runs no user's
 * code, so its ring never needs a rescue. In return each poll costs two switches between threads.
 */
final class Issuer extends SyscallThread implements Ring.Delegate {
    private final Queues queues;

    /** The thread that waits for a call. Setting it publishes the arguments, and clearing it the result. */
    private volatile @Nullable Thread caller;

    private volatile boolean stopped;
    private long timeoutNanos;
    private int batch;
    private long result;

    private Issuer(Queues queues) {
        super("ringpoll-issuer");
        this.queues = queues;
    }

    /** Has a new thread enable the queues. Returns null if the system has no thread. */
    static @Nullable Issuer tryStart(Queues queues) {
        try {
            Issuer issuer = new Issuer(queues);
            issuer.start();
            return issuer;
        } catch (OutOfMemoryError _) {
            return null;
        }
    }

    /** Called by a platform thread. */
    @Override
    public long enter(long newTimeoutNanos, int newBatch) {
        timeoutNanos = newTimeoutNanos;
        batch = newBatch;
        caller = Thread.currentThread();
        LockSupport.unpark(this);
        while (caller != null) {
            boolean _ = Parking.parkUninterruptibly(this);
        }
        return result;
    }

    /** No call may be under way. */
    void dismiss() {
        stopped = true;
        LockSupport.unpark(this);
    }

    @Override
    protected void work() {
        boolean enabled = false;
        while (!stopped) {
            Thread waiting = caller;
            if (waiting == null) {
                boolean _ = Parking.parkUninterruptibly(this);
                continue;
            }
            try {
                if (!enabled) {
                    KernelThreads.tightenTimers();
                    enabled = queues.enable() >= 0;
                }
                result = queues.enter(timeoutNanos, batch);
            } catch (OutOfMemoryError _) {
                result = -ENOMEM;
            }
            caller = null;
            LockSupport.unpark(waiting);
        }
    }
}
