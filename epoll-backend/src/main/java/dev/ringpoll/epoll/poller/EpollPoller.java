package dev.ringpoll.epoll.poller;

import dev.ringpoll.Counter;
import dev.ringpoll.spi.Poller;
import dev.ringpoll.spi.Processor;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A processor's use of an epoll instance that others may share. One idle processor sleeps in {@code epoll_wait}, and the
 * rest park. A processor parks only while another is waiting, and that one tries again before it sleeps, so an idle
 * runtime always has a processor in the kernel's wait.
 */
final class EpollPoller implements Poller {
    private enum State {
        AWAKE,
        /** Woken while awake: the next wait is skipped. */
        WOKEN,
        IN_EPOLL,
        PARKED
    }

    final WriteGroup group;

    private final EpollInstance instance;
    private final Processor processor;
    private final boolean shared;
    private final MemorySegment scratch = EpollInstance.newScratch();
    /** The processor moves it from AWAKE to a wait and back; a waker sets WOKEN, and ends the wait that it replaced. */
    private final AtomicReference<State> state = new AtomicReference<>(State.AWAKE);

    private volatile @Nullable Thread carrier;

    EpollPoller(EpollInstance instance, Processor processor, boolean shared, WriteGroup group) {
        this.group = group;
        this.shared = shared;
        this.instance = instance;
        this.processor = processor;
    }

    @Override
    public void adopt() {
        carrier = Thread.currentThread();
    }

    @Override
    public void poll(long timeoutNanos) {
        boolean wakesWriters = !group.isEmpty();
        if (wakesWriters) {
            group.send();
        }
        if (timeoutNanos == 0 || wakesWriters) {
            pollInstance(0);
            return;
        }
        boolean mayWait = !shared || instance.tryAcquire();
        try {
            boolean woken = !state.compareAndSet(State.AWAKE, mayWait ? State.IN_EPOLL : State.PARKED);
            if (mayWait || woken) {
                pollInstance(woken ? 0 : timeoutNanos);
            } else {
                Thread.interrupted();
                LockSupport.parkNanos(this, timeoutNanos < 0 ? Long.MAX_VALUE : timeoutNanos);
            }
        } finally {
            if (shared && mayWait) {
                instance.release();
            }
            state.set(State.AWAKE);
        }
    }

    @Override
    public boolean isShared() {
        return shared;
    }

    @Override
    public void wake() {
        State before = state.getAndSet(State.WOKEN);
        if (before == State.IN_EPOLL) {
            instance.wake();
        } else if (before == State.PARKED) {
            LockSupport.unpark(carrier);
        }
    }

    private void pollInstance(long timeoutNanos) {
        processor.count(Counter.POLLS, 1);
        processor.count(Counter.EVENTS, instance.poll(scratch, timeoutNanos));
    }
}
