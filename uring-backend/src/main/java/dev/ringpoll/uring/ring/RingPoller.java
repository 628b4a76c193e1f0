package dev.ringpoll.uring.ring;

import static dev.ringpoll.linux.Abi.ENOMEM;

import dev.ringpoll.Counter;
import dev.ringpoll.Statistic;
import dev.ringpoll.linux.EventFd;
import dev.ringpoll.spi.Poller;
import dev.ringpoll.uring.SubmitMode;
import dev.ringpoll.uring.UringCounter;
import dev.ringpoll.uring.kernel.Results;
import dev.ringpoll.uring.kernel.Sqe;
import java.util.function.ToLongFunction;

/** A processor's use of a ring that any carrier can submit to. {@link Poller} says who may call what. */
public class RingPoller implements Poller {
    /** How long Go lets busy processors go without polling. */
    private static final long BUSY_POLL_NANOS = 10_000_000;

    public final Ring ring;
    private final SubmitMode submitMode;
    private final EventFd wakeUp;
    private WakePoll wakePoll = new WakePoll();
    private long lastPollNanos;

    public RingPoller(Ring ring, SubmitMode submitMode, EventFd wakeUp) {
        this.ring = ring;
        this.submitMode = submitMode;
        this.wakeUp = wakeUp;
    }

    /** The ring for operations on regular files. */
    public Ring fileRing() {
        return ring;
    }

    @Override
    public void adopt() {
        // An operation is finished by the thread that submitted it, and the last carrier may be stuck.
        WakePoll fresh = new WakePoll();
        ring.changeCarrier();
        if (wakePoll.isInFlight()) {
            wakePoll.cancelHolding(ring);
        }
        wakePoll = fresh;
        wakePoll.submitHolding(ring);
    }

    @Override
    public final void poll(long timeoutNanos) {
        if (submitMode != SubmitMode.WHEN_IDLE || !isTooBusyToPoll()) {
            pollNow(timeoutNanos);
        }
    }

    public void pollNow(long timeoutNanos) {
        ring.poll(timeoutNanos);
    }

    @Override
    public final void wake() {
        wakeUp.signal();
    }

    @Override
    public boolean needsTrim() {
        return ring.buffers.holdsSpareMemory() || ring.smallBuffers.holdsSpareMemory();
    }

    @Override
    public void trim() {
        ring.pools.forEach(pool -> pool.trim(ring));
    }

    /** Any thread may ask. */
    public long gauge(Statistic gauge) {
        return switch (gauge) {
            case Counter.POOL_BYTES -> sum(pool -> pool.pool.allocatedBytes());
            case Counter.POOL_BYTES_IN_USE -> sum(ReceiveBuffers::bytesInUse);
            case UringCounter.RING_BYTES -> ring.queues.mappedBytes() + SendBatch.STAGING_BYTES;
            default -> 0;
        };
    }

    public void close() {
        ring.close();
        wakeUp.close();
    }

    private long sum(ToLongFunction<ReceiveBuffers> amount) {
        return ring.pools.stream().mapToLong(amount).sum();
    }

    /** A caller waits for a cancel, so not even a busy processor puts that off. */
    private boolean isTooBusyToPoll() {
        long nowNanos = System.nanoTime();
        if (ring.processor.hasRunnable() && !ring.isCancelling() && nowNanos - lastPollNanos < BUSY_POLL_NANOS) {
            return true;
        }
        lastPollNanos = nowNanos;
        return false;
    }

    private final class WakePoll extends Operation {
        @Override
        protected boolean prepare(Ring held, Sqe sqe) {
            sqe.fillWakePoll(wakeUp);
            return true;
        }

        @Override
        protected void onFinished() {
            if (this == wakePoll && !isCancelWanted()) {
                // Any other error would come again at once, for ever.
                Ring.expect("polling for wake-ups", Results.wasCancelled(result) || result == -ENOMEM ? 0 : result);
                submitHolding(ring());
            }
        }
    }
}
