package dev.ringpoll.epoll.poller;

import dev.ringpoll.spi.Processor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A processor's use of an epoll instance that all share, as in Go. One idle processor sleeps in {@code epoll_wait}, and
 * the rest park. A processor parks only while another is waiting, and that one tries again before it sleeps, so an idle
 * runtime always has a processor in the kernel's wait.
 */
final class SharedEpollPoller extends EpollPoller {
    private enum State {
        AWAKE,
        /** Woken while awake: the next wait is skipped. */
        WOKEN,
        IN_EPOLL,
        PARKED
    }

    /** The processor moves it from AWAKE to a wait and back; a waker sets WOKEN, and ends the wait that it replaced. */
    private final AtomicReference<State> state = new AtomicReference<>(State.AWAKE);

    private volatile @Nullable Thread carrier;

    SharedEpollPoller(EpollInstance instance, Processor processor, WriteGroup group) {
        super(instance, processor, group);
    }

    @Override
    public void adopt() {
        carrier = Thread.currentThread();
    }

    @Override
    public boolean isShared() {
        return true;
    }

    @Override
    public void wake() {
        State before = state.getAndSet(State.WOKEN);
        if (before == State.IN_EPOLL) {
            super.wake();
        } else if (before == State.PARKED) {
            LockSupport.unpark(carrier);
        }
    }

    @Override
    void takeEvents(long timeoutNanos) {
        if (timeoutNanos == 0) {
            super.takeEvents(0);
            return;
        }
        boolean mayWait = instance.tryAcquire();
        try {
            boolean woken = !state.compareAndSet(State.AWAKE, mayWait ? State.IN_EPOLL : State.PARKED);
            if (mayWait || woken) {
                super.takeEvents(woken ? 0 : timeoutNanos);
            } else {
                Thread.interrupted();
                LockSupport.parkNanos(this, timeoutNanos < 0 ? Long.MAX_VALUE : timeoutNanos);
            }
        } finally {
            if (mayWait) {
                instance.release();
            }
            state.set(State.AWAKE);
        }
    }
}
