package dev.ringpoll.epoll.poller;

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
import dev.ringpoll.linux.DescriptorTable;
import dev.ringpoll.linux.Errno;
import dev.ringpoll.linux.EventFd;
import dev.ringpoll.linux.Memory;
import dev.ringpoll.linux.Syscalls;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** An epoll descriptor. Any processor may poll it, and one at a time may wait in it. Go's {@code netpoll_epoll.go}. */
final class EpollInstance {
    /** The most events of one call. */
    static final int MAX_EVENTS = 256;

    private static final int GO_EVENTS = 128;
    private static final int EVENTS_AMONG_MANY = 64;
    private static final long EVENT_BYTES = EPOLL_EVENT.byteSize();
    private static final long EVENTS_OFFSET = Abi.offset(EPOLL_EVENT, "events");
    private static final long DATA_OFFSET = Abi.offset(EPOLL_EVENT, "data");
    private static final long WAKE_KEY = -1;

    /** Null unless reads are batched, in which case only one processor polls this instance. */
    final @Nullable ReadGroup reads;

    private final boolean groupsWrites;
    private final AtomicInteger registered = new AtomicInteger();
    private final DescriptorTable<EpollEndpoint> endpoints = new DescriptorTable<>();
    private final EventFd wakeUp;
    private final int epollFd;

    /** Whoever sets this may wait for events. Nobody waits for the flag. */
    private final AtomicBoolean waiting = new AtomicBoolean();
    /** Whether {@code epoll_pwait2} (Linux 5.11) is there; {@code epoll_pwait} counts whole milliseconds. */
    private final boolean preciseTimeouts;

    EpollInstance(boolean groupsWrites, @Nullable ReadGroup reads) throws IOException {
        this.groupsWrites = groupsWrites;
        this.reads = reads;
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
        return Arena.ofAuto().allocate(MAX_EVENTS * EVENT_BYTES + TIMESPEC.byteSize(), Long.BYTES);
    }

    /** Returns 0 or a negated errno. */
    long add(EpollEndpoint endpoint) {
        int fd = (int) endpoint.key;
        endpoints.put(fd, endpoint);
        long result = control(EPOLL_CTL_ADD, fd, endpoint.interests(), endpoint.key);
        if (result < 0) {
            endpoints.put(fd, null);
        } else {
            registered.incrementAndGet();
        }
        return result;
    }

    /** Closing the descriptor is not enough: a forked child's copy of the descriptor keeps its registration alive. */
    void remove(EpollEndpoint endpoint) {
        int fd = (int) endpoint.key;
        control(EPOLL_CTL_DEL, fd, 0, 0);
        endpoints.put(fd, null);
        registered.decrementAndGet();
    }

    boolean tryAcquire() {
        return !waiting.get() && waiting.compareAndSet(false, true);
    }

    void release() {
        waiting.set(false);
    }

    /**
     * If processors share the instance, a call with a timeout must come between {@link #tryAcquire} and {@link
     * #release}. Returns how many descriptors had events.
     */
    int poll(MemorySegment scratch, long timeoutNanos) {
        int count = (int) waitForEvents(scratch, timeoutNanos);
        if (count < 0 && count != -EINTR) {
            throw new IllegalStateException("epoll_wait: " + Errno.describe(count));
        }
        ReadGroup group = reads;
        if (group == null || !group.paysFor(count)) {
            return deliver(scratch, count, timeoutNanos, null);
        }
        group.begin();
        try {
            return deliver(scratch, count, timeoutNanos, group);
        } finally {
            group.receive();
        }
    }

    private int deliver(MemorySegment scratch, int count, long timeoutNanos, @Nullable ReadGroup group) {
        int delivered = 0;
        boolean woken = false;
        for (int i = 0; i < count; i++) {
            long event = eventAt(scratch, i);
            EpollEndpoint endpoint = endpointOf(event);
            if (endpoint != null) {
                int events = Memory.getInt(event + EVENTS_OFFSET);
                endpoint.onEvents(group != null && endpoint.tryJoin(group, events) ? events & ~EPOLLIN : events);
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

    /** Returns null for the wake-up event, and for an endpoint that has been closed. */
    private @Nullable EpollEndpoint endpointOf(long event) {
        long key = keyOf(event);
        EpollEndpoint endpoint = endpoints.get((int) key);
        return endpoint != null && endpoint.key == key ? endpoint : null;
    }

    private static long eventAt(MemorySegment scratch, int index) {
        return scratch.address() + index * EVENT_BYTES;
    }

    private static long keyOf(long event) {
        return Memory.getLong(event + DATA_OFFSET);
    }

    /**
     * If one poll can bring every socket's event, a grouped writer's next request comes with the end of its write, and
     * it parks once for both. With too many sockets for that, a large pass only evicts each from the CPU's caches
     * between its read and its write.
     */
    int eventsPerCall() {
        return !groupsWrites ? GO_EVENTS : registered.get() < 2 * MAX_EVENTS ? MAX_EVENTS : EVENTS_AMONG_MANY;
    }

    private long waitForEvents(MemorySegment scratch, long timeoutNanos) {
        if (timeoutNanos == 0) {
            return Syscalls.fast(SYS_epoll_pwait, epollFd, scratch.address(), eventsPerCall(), 0, 0, 0);
        }
        if (timeoutNanos > 0 && preciseTimeouts) {
            return waitPrecisely(scratch, timeoutNanos);
        }
        long millis = timeoutNanos < 0 ? -1 : Math.ceilDiv(timeoutNanos, 1_000_000);
        return Syscalls.call(SYS_epoll_pwait, epollFd, scratch.address(), eventsPerCall(), millis, 0, 0);
    }

    private long waitPrecisely(MemorySegment scratch, long timeoutNanos) {
        long timeout = scratch.address() + MAX_EVENTS * EVENT_BYTES;
        Memory.putTimespec(timeout, timeoutNanos);
        return Syscalls.call(SYS_epoll_pwait2, epollFd, scratch.address(), eventsPerCall(), timeout, 0, 0);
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
