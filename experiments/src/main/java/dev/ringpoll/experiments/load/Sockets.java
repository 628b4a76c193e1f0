package dev.ringpoll.experiments.load;

import static dev.ringpoll.linux.Abi.EINPROGRESS;
import static dev.ringpoll.linux.Abi.EINTR;
import static dev.ringpoll.linux.Abi.EPOLLET;
import static dev.ringpoll.linux.Abi.EPOLLIN;
import static dev.ringpoll.linux.Abi.EPOLLOUT;
import static dev.ringpoll.linux.Abi.EPOLLRDHUP;
import static dev.ringpoll.linux.Abi.EPOLL_CTL_ADD;
import static dev.ringpoll.linux.Abi.EPOLL_EVENT;
import static dev.ringpoll.linux.Abi.IPPROTO_TCP;
import static dev.ringpoll.linux.Abi.MSG_NOSIGNAL;
import static dev.ringpoll.linux.Abi.O_CLOEXEC;
import static dev.ringpoll.linux.Abi.SOCK_CLOEXEC;
import static dev.ringpoll.linux.Abi.SOCK_NONBLOCK;
import static dev.ringpoll.linux.Abi.SOCK_STREAM;
import static dev.ringpoll.linux.Abi.TCP_NODELAY;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.ringpoll.experiments.model.Addresses;
import dev.ringpoll.linux.Abi;
import dev.ringpoll.linux.Errno;
import dev.ringpoll.linux.Memory;
import dev.ringpoll.linux.SocketAddresses;
import dev.ringpoll.linux.Syscalls;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;

/** One thread's epoll instance and its non-blocking sockets to the target. */
final class Sockets implements AutoCloseable {
    private static final int MAX_EVENTS = 256;

    private static final long EVENT_BYTES = EPOLL_EVENT.byteSize();
    private static final long DATA_OFFSET = Abi.offset(EPOLL_EVENT, "data");

    final String target;
    private final int family;
    private final MemorySegment address;
    private final long events;
    private final long registration;
    private final long timeout;
    private final long one;
    private final long minusOne;
    private final int epoll;

    private long sendNanos;

    Sockets(InetSocketAddress target, Arena arena) throws IOException {
        this.target = Addresses.format(target);
        family = SocketAddresses.familyOf(target);
        address = SocketAddresses.encode(target, family, arena);
        events = arena.allocate(EPOLL_EVENT, MAX_EVENTS).address();
        registration = arena.allocate(EPOLL_EVENT).address();
        timeout = arena.allocate(Abi.TIMESPEC).address();
        one = arena.allocateFrom(JAVA_INT, 1).address();
        minusOne = arena.allocateFrom(JAVA_INT, -1).address();
        epoll = Errno.check("epoll_create1", Syscalls.call(Abi.SYS_epoll_create1, O_CLOEXEC, 0, 0));
    }

    /** Starts to connect. Until that is done a send returns EAGAIN, and if it fails, the reason. */
    int connect(int token) throws IOException {
        int fd = Errno.check(
                "socket",
                Syscalls.fast(Abi.SYS_socket, family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, 0, 0, 0));
        try {
            setTcpOption(fd, TCP_NODELAY, one);
            // The server still reads an orderly end of stream, but our side is dropped as soon as its FIN is
            // acknowledged. Left in TIME_WAIT, reconnecting clients would use up the ports within a second.
            setTcpOption(fd, Abi.TCP_LINGER2, minusOne);
            long result = Syscalls.fast(Abi.SYS_connect, fd, address.address(), address.byteSize(), 0, 0, 0);
            if (result < 0 && result != -EINPROGRESS) {
                throw failure(result);
            }
            Memory.putInt(registration, EPOLLIN | EPOLLOUT | EPOLLRDHUP | EPOLLET);
            Memory.putLong(registration + DATA_OFFSET, token);
            Errno.check("epoll_ctl", Syscalls.fast(Abi.SYS_epoll_ctl, epoll, EPOLL_CTL_ADD, fd, registration, 0, 0));
            return fd;
        } catch (IOException e) {
            Syscalls.close(fd);
            throw e;
        }
    }

    /** Returns the number of events. */
    int poll(long timeoutNanos) throws IOException {
        long count;
        if (timeoutNanos == 0) {
            count = Syscalls.fast(Abi.SYS_epoll_pwait, epoll, events, MAX_EVENTS, 0, 0, 0);
        } else {
            Memory.putTimespec(timeout, timeoutNanos);
            count = Syscalls.call(Abi.SYS_epoll_pwait2, epoll, events, MAX_EVENTS, timeout, 0, 0);
        }
        return count == -EINTR ? 0 : Errno.check("epoll_pwait2", count);
    }

    int token(int event) {
        return (int) Memory.getLong(events + event * EVENT_BYTES + DATA_OFFSET);
    }

    int flags(int event) {
        return Memory.getInt(events + event * EVENT_BYTES);
    }

    long send(int fd, long from, long length) {
        long startNanos = System.nanoTime();
        long result = Syscalls.fast(Abi.SYS_sendto, fd, from, length, MSG_NOSIGNAL, 0, 0);
        sendNanos += System.nanoTime() - startNanos;
        return result;
    }

    /** The time inside all sends so far. On loopback a send also delivers its bytes, and wakes their reader. */
    long sendNanos() {
        return sendNanos;
    }

    static long receive(int fd, long into, long length) {
        return Syscalls.fast(Abi.SYS_recvfrom, fd, into, length, 0, 0, 0);
    }

    IOException failure(long result) {
        return new IOException(
                result == -Abi.ECONNREFUSED
                        ? "nothing listens on " + target + "; start a server there with 'ringpoll serve echo'"
                        : "a connection to " + target + " failed: " + Errno.describe(result));
    }

    @Override
    public void close() {
        Syscalls.close(epoll);
    }

    private static void setTcpOption(int fd, int option, long value) throws IOException {
        Errno.check("setsockopt", Syscalls.fast(Abi.SYS_setsockopt, fd, IPPROTO_TCP, option, value, Integer.BYTES, 0));
    }
}
