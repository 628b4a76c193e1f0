package dev.ringpoll.linux;

import static dev.ringpoll.linux.Abi.O_CLOEXEC;
import static dev.ringpoll.linux.Abi.O_NONBLOCK;
import static dev.ringpoll.linux.Abi.SYS_eventfd2;
import static dev.ringpoll.linux.Abi.SYS_read;
import static dev.ringpoll.linux.Abi.SYS_write;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.concurrent.atomic.AtomicInteger;

/** An eventfd that breaks a processor's sleep. Any thread may signal it, even while another closes it. */
public final class EventFd implements AutoCloseable {
    private static final MemorySegment ONE = Arena.global().allocateFrom(ValueLayout.JAVA_LONG, 1);
    private static final MemorySegment DISCARD = Arena.global().allocate(ValueLayout.JAVA_LONG);
    private static final int CLOSED = Integer.MIN_VALUE;

    private final int fd;
    /** Signals under way, plus CLOSED. It keeps a late signal from writing to whatever reuses the number. */
    private final AtomicInteger users = new AtomicInteger();

    public EventFd() throws IOException {
        fd = Errno.check("eventfd", Syscalls.call(SYS_eventfd2, 0, O_NONBLOCK | O_CLOEXEC, 0));
    }

    public int fd() {
        return fd;
    }

    public void signal() {
        boolean open = users.getAndIncrement() >= 0;
        try {
            if (open) {
                Syscalls.callAndForget(SYS_write, fd, ONE.address(), Long.BYTES);
            }
        } finally {
            users.decrementAndGet();
        }
    }

    public void drain() {
        Syscalls.fast(SYS_read, fd, DISCARD.address(), Long.BYTES, 0, 0, 0);
    }

    @Override
    public void close() {
        while (!users.compareAndSet(0, CLOSED)) {
            if (users.get() < 0) {
                return;
            }
            Thread.yield();
        }
        Syscalls.close(fd);
    }
}
