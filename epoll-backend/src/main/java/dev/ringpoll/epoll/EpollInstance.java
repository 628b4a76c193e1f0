package dev.ringpoll.epoll;

import static dev.ringpoll.linux.Abi.EINTR;
import static dev.ringpoll.linux.Abi.EPOLLIN;
import static dev.ringpoll.linux.Abi.EPOLL_CTL_ADD;
import static dev.ringpoll.linux.Abi.EPOLL_CTL_DEL;
import static dev.ringpoll.linux.Abi.EPOLL_EVENT;
import static dev.ringpoll.linux.Abi.O_CLOEXEC;
import static dev.ringpoll.linux.Abi.SYS_epoll_create1;
import static dev.ringpoll.linux.Abi.SYS_epoll_ctl;
import static dev.ringpoll.linux.Abi.SYS_epoll_pwait;
import static dev.ringpoll.linux.Abi.SYS_epoll_pwait2;
import static dev.ringpoll.linux.Abi.TIMESPEC;

import dev.ringpoll.linux.Abi;
import dev.ringpoll.linux.Errno;
import dev.ringpoll.linux.EventFd;
import dev.ringpoll.linux.Memory;
import dev.ringpoll.linux.Syscalls;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** An epoll descriptor. Any processor may poll it, and one at a time may wait in it. Go's {@code netpoll_epoll.go}. */
final class EpollInstance {
    private static final int EVENTS_PER_CALL = 128;
    private static final long EVENT_BYTES = EPOLL_EVENT.byteSize();
    private static final long EVENTS_OFFSET = Abi.offset(EPOLL_EVENT, "events");
    private static final long DATA_OFFSET = Abi.offset(EPOLL_EVENT, "data");
    private static final long WAKE_KEY = -1;
    /** With fewer events, there are too few cache misses to overlap. */
    private static final int MIN_PREFETCHED_EVENTS = 8;
    /** An event does not say how much has arrived. The CPU's own prefetcher follows a longer copy. */
    private static final int PREFETCHED_BYTES = 2 * Memory.CACHE_LINE_BYTES;

    private final EndpointTable endpoints = new EndpointTable();
    private final EventFd wakeUp;
    private final int epollFd;

    /** Whoever sets this may wait for events. Nobody waits for the flag. */
    private final AtomicBoolean waiting = new AtomicBoolean();
    /** Whether {@code epoll_pwait2} (Linux 5.11) is there; {@code epoll_pwait} counts whole milliseconds. */
    private final boolean preciseTimeouts;

    EpollInstance() throws IOException {
        MemorySegment scratch = newScratch();
        epollFd = Errno.check("epoll_create1", Syscalls.call(SYS_epoll_create1, O_CLOEXEC, 0, 0));
        try {
            wakeUp = new EventFd();
        } catch (IOException e) {
            Syscalls.close(epollFd);
            throw e;
        }
        try {
            Errno.check("epoll_ctl", control(EPOLL_CTL_ADD, wakeUp.fd(), EPOLLIN, WAKE_KEY));
            // A sandbox that refuses this call must stop the start, and not a processor afterwards.
            Errno.check("epoll_pwait", waitForEvents(scratch, 0));
        } catch (IOException e) {
            close();
            throw e;
        }
        preciseTimeouts = waitPrecisely(scratch, 0) == 0;
    }

    /** Room for one caller's events, and after them its timeout. */
    static MemorySegment newScratch() {
        return Arena.ofAuto().allocate(EVENTS_PER_CALL * EVENT_BYTES + TIMESPEC.byteSize(), Long.BYTES);
    }

    /** Returns 0 or a negated errno. */
    long add(EpollEndpoint endpoint) {
        int fd = (int) endpoint.key;
        endpoints.put(fd, endpoint);
        long result = control(EPOLL_CTL_ADD, fd, endpoint.interests(), endpoint.key);
        if (result < 0) {
            endpoints.put(fd, null);
        }
        return result;
    }

    /** Closing the descriptor is not enough: a forked child's copy of the descriptor keeps its registration alive. */
    void remove(EpollEndpoint endpoint) {
        int fd = (int) endpoint.key;
        control(EPOLL_CTL_DEL, fd, 0, 0);
        endpoints.put(fd, null);
    }

    boolean tryAcquire() {
        return !waiting.get() && waiting.compareAndSet(false, true);
    }

    void release() {
        waiting.set(false);
    }

    /**
     * A call with a timeout must come between {@link #tryAcquire} and {@link #release}. Returns how many descriptors
     * had events.
     */
    int poll(MemorySegment scratch, long timeoutNanos) {
        int count = (int) waitForEvents(scratch, timeoutNanos);
        if (count < 0 && count != -EINTR) {
            throw new IllegalStateException("epoll_wait: " + Errno.describe(count));
        }
        if (count >= MIN_PREFETCHED_EVENTS) {
            prefetch(scratch, count);
        }
        int delivered = 0;
        boolean woken = false;
        for (int i = 0; i < count; i++) {
            long event = eventAt(scratch, i);
            EpollEndpoint endpoint = endpointOf(event);
            if (endpoint != null) {
                endpoint.onEvents(Memory.getInt(event + EVENTS_OFFSET));
                delivered++;
            } else if (keyOf(event) == WAKE_KEY) {
                woken = true;
            }
        }
        // The wake-up is meant for the processor that waits, so a non-blocking poll leaves it pending.
        if (woken && timeoutNanos != 0) {
            wakeUp.drain();
        }
        return delivered;
    }

    void wake() {
        wakeUp.signal();
    }

    void close() {
        Syscalls.close(epollFd);
        wakeUp.close();
    }

    private void prefetch(MemorySegment scratch, int count) {
        for (int i = 0; i < count; i++) {
            EpollEndpoint endpoint = endpointOf(eventAt(scratch, i));
            if (endpoint != null) {
                endpoint.prefetch(PREFETCHED_BYTES);
            }
        }
    }

    /** Returns null for the wake-up event, and for an endpoint that has been closed. */
    private @Nullable EpollEndpoint endpointOf(long event) {
        long key = keyOf(event);
        return key == WAKE_KEY ? null : endpoints.find(key);
    }

    private static long eventAt(MemorySegment scratch, int index) {
        return scratch.address() + index * EVENT_BYTES;
    }

    private static long keyOf(long event) {
        return Memory.getLong(event + DATA_OFFSET);
    }

    private long waitForEvents(MemorySegment scratch, long timeoutNanos) {
        if (timeoutNanos == 0) {
            return Syscalls.fast(SYS_epoll_pwait, epollFd, scratch.address(), EVENTS_PER_CALL, 0, 0, 0);
        }
        if (timeoutNanos > 0 && preciseTimeouts) {
            return waitPrecisely(scratch, timeoutNanos);
        }
        long millis = timeoutNanos < 0 ? -1 : Math.ceilDiv(timeoutNanos, 1_000_000);
        return Syscalls.call(SYS_epoll_pwait, epollFd, scratch.address(), EVENTS_PER_CALL, millis, 0, 0);
    }

    private long waitPrecisely(MemorySegment scratch, long timeoutNanos) {
        long timeout = scratch.address() + EVENTS_PER_CALL * EVENT_BYTES;
        Memory.putTimespec(timeout, timeoutNanos);
        return Syscalls.call(SYS_epoll_pwait2, epollFd, scratch.address(), EVENTS_PER_CALL, timeout, 0, 0);
    }

    private long control(int operation, int fd, int events, long key) {
        try (Arena arena = Arena.ofConfined()) {
            long event = arena.allocate(EVENT_BYTES, Long.BYTES).address();
            Memory.putInt(event + EVENTS_OFFSET, events);
            Memory.putLong(event + DATA_OFFSET, key);
            return Syscalls.call(SYS_epoll_ctl, epollFd, operation, fd, event, 0, 0);
        }
    }
}
