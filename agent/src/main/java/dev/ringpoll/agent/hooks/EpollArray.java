package dev.ringpoll.agent.hooks;

import static dev.ringpoll.linux.Abi.EINTR;
import static dev.ringpoll.linux.Abi.EPOLL_EVENT;
import static dev.ringpoll.linux.Abi.POLLFD;
import static dev.ringpoll.linux.Abi.SYS_epoll_ctl;
import static dev.ringpoll.linux.Abi.SYS_epoll_pwait;
import static dev.ringpoll.linux.Abi.SYS_ppoll;

import dev.ringpoll.linux.Abi;
import dev.ringpoll.linux.Errno;
import dev.ringpoll.linux.Memory;
import dev.ringpoll.linux.Syscalls;
import java.io.IOException;

/**
 * The system calls of a selector of the JDK's, made on its own epoll instance and in its own array of events. None of
 * them waits, and each overwrites the array.
 */
record EpollArray(int epollFd, long address, int capacity) {
    private static final long EVENT_BYTES = EPOLL_EVENT.byteSize();
    private static final long EVENTS = Abi.offset(EPOLL_EVENT, "events");
    private static final long DATA = Abi.offset(EPOLL_EVENT, "data");
    private static final long POLLFD_BYTES = POLLFD.byteSize();
    private static final long POLLFD_FD = Abi.offset(POLLFD, "fd");
    private static final long POLLFD_EVENTS = Abi.offset(POLLFD, "events");
    private static final long POLLFD_REVENTS = Abi.offset(POLLFD, "revents");

    /** A deletion leaves the array as it is. */
    boolean control(int operation, int fd, int events) {
        if (operation != Abi.EPOLL_CTL_DEL) {
            putEvent(0, fd, events);
        }
        return Syscalls.call(SYS_epoll_ctl, epollFd, operation, fd, address, 0, 0) == 0;
    }

    /** Returns how many events there are. */
    int takeEvents() throws IOException {
        return Errno.check("epoll_wait", Syscalls.fast(SYS_epoll_pwait, epollFd, address, capacity, 0, 0, 0));
    }

    int fdAt(int index) {
        return Memory.getInt(address + index * EVENT_BYTES + DATA);
    }

    int eventsAt(int index) {
        return Memory.getInt(address + index * EVENT_BYTES + EVENTS);
    }

    void putEvent(int index, int fd, int events) {
        Memory.putInt(address + index * EVENT_BYTES + EVENTS, events);
        Memory.putLong(address + index * EVENT_BYTES + DATA, fd);
    }

    void putQuestion(int index, int fd, int events) {
        Memory.putInt(address + index * POLLFD_BYTES + POLLFD_FD, fd);
        Memory.putShort(address + index * POLLFD_BYTES + POLLFD_EVENTS, events);
    }

    /** Asks which descriptors are ready now. A question is smaller than an event, which leaves room for the timeout. */
    void ask(int count) throws IOException {
        long timeout = address + count * POLLFD_BYTES;
        Memory.putTimespec(timeout, 0);
        long result = Syscalls.fast(SYS_ppoll, address, count, timeout, 0, 0, 0);
        // A signal is reported only after all were found not ready.
        Errno.check("ppoll", result == -EINTR ? 0 : result);
    }

    int answerAt(int index) {
        return Memory.getShort(address + index * POLLFD_BYTES + POLLFD_REVENTS);
    }
}
