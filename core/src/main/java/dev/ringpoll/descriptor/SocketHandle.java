package dev.ringpoll.descriptor;

import static dev.ringpoll.linux.Abi.AF_INET6;
import static dev.ringpoll.linux.Abi.AF_UNIX;
import static dev.ringpoll.linux.Abi.EADDRNOTAVAIL;
import static dev.ringpoll.linux.Abi.EAGAIN;
import static dev.ringpoll.linux.Abi.EALREADY;
import static dev.ringpoll.linux.Abi.ECONNABORTED;
import static dev.ringpoll.linux.Abi.EFAULT;
import static dev.ringpoll.linux.Abi.EINPROGRESS;
import static dev.ringpoll.linux.Abi.EINTR;
import static dev.ringpoll.linux.Abi.EISCONN;
import static dev.ringpoll.linux.Abi.ENOTCONN;
import static dev.ringpoll.linux.Abi.EPROTO;
import static dev.ringpoll.linux.Abi.IPPROTO_IPV6;
import static dev.ringpoll.linux.Abi.IPV6_V6ONLY;
import static dev.ringpoll.linux.Abi.SHUT_RD;
import static dev.ringpoll.linux.Abi.SHUT_WR;
import static dev.ringpoll.linux.Abi.SOCK_CLOEXEC;
import static dev.ringpoll.linux.Abi.SOCK_DGRAM;
import static dev.ringpoll.linux.Abi.SOCK_NONBLOCK;
import static dev.ringpoll.linux.Abi.SYS_bind;
import static dev.ringpoll.linux.Abi.SYS_connect;
import static dev.ringpoll.linux.Abi.SYS_getpeername;
import static dev.ringpoll.linux.Abi.SYS_getsockname;
import static dev.ringpoll.linux.Abi.SYS_listen;
import static dev.ringpoll.linux.Abi.SYS_recvfrom;
import static dev.ringpoll.linux.Abi.SYS_sendto;
import static dev.ringpoll.linux.Abi.SYS_shutdown;
import static dev.ringpoll.linux.Abi.SYS_socket;

import dev.ringpoll.linux.Errno;
import dev.ringpoll.linux.SocketAddresses;
import dev.ringpoll.linux.SocketOptionCalls;
import dev.ringpoll.linux.Syscalls;
import dev.ringpoll.spi.Side;
import dev.ringpoll.spi.Span;
import dev.ringpoll.thread.StackRoom;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A socket, from unbound to listening, connected or bound for datagrams. */
public final class SocketHandle extends Pollable {
    private static final long BACKLOG_RETRY_NANOS = 1_000_000;
    /** The kernel can pick a local port that turns out to be taken. Go also tries twice more. */
    private static final int PORT_RETRIES = 2;

    private final int family;
    private volatile boolean listening;
    private volatile @Nullable SocketAddress peer;
    /** Whether SO_LINGER was ever given a time, here or on the listener, from which a connection inherits it. */
    private volatile boolean lingers;

    private volatile boolean endsStreamOnClose;

    private SocketHandle(Handles handles, int fd, Kind kind, Object subject, int family, @Nullable SocketAddress peer)
            throws IOException {
        super(handles, fd, kind, subject, peer != null, peer != null);
        this.family = family;
        this.peer = peer;
    }

    /** An unbound socket. One of family AF_INET6 takes IPv4 addresses too. */
    public static SocketHandle open(Handles handles, int family, int type, Object subject) throws IOException {
        StackRoom.require();
        long fd = Syscalls.call(SYS_socket, family, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
        if (fd < 0) {
            throw Errno.ofSocket("open a socket for", subject, fd);
        }
        if (family == AF_INET6) {
            SocketOptionCalls.set((int) fd, IPPROTO_IPV6, IPV6_V6ONLY, 0);
        }
        Kind kind = type == SOCK_DGRAM ? Kind.UDP : family == AF_UNIX ? Kind.UNIX : Kind.TCP;
        return handles.adopt((int) fd, () -> new SocketHandle(handles, (int) fd, kind, subject, family, null));
    }

    public void bind(SocketAddress address) throws IOException {
        int fd = pin("bind");
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment name = SocketAddresses.encode(address, family, arena);
            rename(address);
            check("bind", Syscalls.call(SYS_bind, fd, name.address(), name.byteSize()));
            rename(localAddress());
        } finally {
            unpin();
        }
    }

    public void listen(int backlog) throws IOException {
        int fd = pin("listen");
        try {
            check("listen", Syscalls.call(SYS_listen, fd, backlog, 0));
            listening = true;
        } finally {
            unpin();
        }
    }

    /** Connects, within the write deadline. After a failure the socket is good for nothing but closing. */
    public void connect(SocketAddress address) throws IOException {
        rename(address);
        Side side = beginOut("connect");
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment name = SocketAddresses.encode(address, family, arena);
            int portRetries = PORT_RETRIES;
            while (true) {
                side.clearReady();
                // A repeated connect reports how the first attempt ended.
                long result = Syscalls.call(SYS_connect, fd(), name.address(), name.byteSize());
                if (result == 0 || result == -EISCONN) {
                    break;
                } else if (result == -EINPROGRESS || result == -EALREADY) {
                    endpoint.awaitReady(side);
                } else if (result == -EAGAIN && family == AF_UNIX) {
                    // The listener's backlog is full, and no event tells when it has room.
                    side.pause(BACKLOG_RETRY_NANOS);
                    side.checkMayContinue();
                } else if (result != -EADDRNOTAVAIL || portRetries-- == 0) {
                    throw side.failure(result);
                }
            }
            readable = true;
            writable = true;
            // For the wildcard address the kernel picks one of this host's.
            boolean wildcard = address instanceof InetSocketAddress inet
                    && inet.getAddress().isAnyLocalAddress();
            peer = wildcard ? queryAddress(SYS_getpeername, "connect") : address;
        } finally {
            side.end();
        }
    }

    /**
     * If nobody listens on a local port, the kernel may pick that very port to connect from, and the socket then
     * connects to itself (golang/go#2690).
     */
    public void refuseSelfConnection() throws IOException {
        if (peer instanceof InetSocketAddress remote && remote.equals(localAddress())) {
            // Close with a reset. Otherwise TIME_WAIT would keep the port from the server that is to listen there.
            setOption(StandardSocketOptions.SO_LINGER, 0);
            throw new ConnectException("connect " + this + ": nobody listens, and the socket reached itself");
        }
    }

    public SocketHandle accept() throws IOException {
        Side side = beginIn("accept");
        try {
            return acceptBegun(side);
        } finally {
            side.end();
        }
    }

    public SocketHandle acceptBegun(Side side) throws IOException {
        try (Arena arena = Arena.ofConfined()) {
            if (!listening) {
                throw unsupported("accept");
            }
            SocketAddresses.Slot slot = new SocketAddresses.Slot(arena);
            int fd = endpoint.accept(slot.reset(family), slot.lengthAddress());
            // These are errors of a connection that has gone again, and not of the listener.
            while (fd == -ECONNABORTED || fd == -EPROTO || fd == -EINTR) {
                checkpoint(side);
                fd = endpoint.accept(slot.reset(family), slot.lengthAddress());
            }
            if (fd < 0) {
                throw side.failure(fd);
            }
            SocketAddress from = slot.decode();
            int connected = fd;
            SocketHandle accepted =
                    handles.adopt(fd, () -> new SocketHandle(handles, connected, kind(), from, family, from));
            accepted.lingers = lingers;
            return accepted;
        }
    }

    public void send(ByteBuffer buffer, InetSocketAddress target) throws IOException {
        requireDatagrams("send");
        Side side = beginOut("send");
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment name = SocketAddresses.encode(target, family, arena);
            long result = transferDatagram(side, side.span().set(buffer), SYS_sendto, name.address(), name.byteSize());
            if (result < 0) {
                throw Errno.ofSocket("send to", target, result);
            }
            buffer.position(buffer.limit());
        } finally {
            side.end();
        }
    }

    public InetSocketAddress receive(ByteBuffer buffer) throws IOException {
        requireDatagrams("receive");
        Side side = beginIn("receive");
        try (Arena arena = Arena.ofConfined()) {
            SocketAddresses.Slot slot = new SocketAddresses.Slot(arena);
            long result = transferDatagram(
                    side, side.span().set(buffer), SYS_recvfrom, slot.reset(family), slot.lengthAddress());
            buffer.position(buffer.position() + (int) check("receive", result));
            return (InetSocketAddress) slot.decode();
        } finally {
            side.end();
        }
    }

    public void shutdown(int how) throws IOException {
        if (how == SHUT_WR && writeBehind != null) {
            writeBehind.shut();
            flush();
        }
        int fd = pin("shutdown");
        try {
            if (peer == null) {
                throw unsupported("shutdown");
            }
            if (how == SHUT_RD) {
                inputShut = true;
            }
            long result = Syscalls.call(SYS_shutdown, fd, how, 0);
            // After a reset both directions are shut already.
            check("shutdown", result == -ENOTCONN ? 0 : result);
        } finally {
            unpin();
        }
    }

    public SocketAddress localAddress() throws IOException {
        return queryAddress(SYS_getsockname, "localAddress");
    }

    public SocketAddress remoteAddress() throws IOException {
        requireOpen("remoteAddress");
        SocketAddress known = peer;
        if (known == null) {
            throw unsupported("remoteAddress");
        }
        return known;
    }

    public <T> void setOption(SocketOption<T> option, T value) throws IOException {
        if (option.equals(StandardSocketOptions.SO_SNDBUF) && hasBacklog()) {
            // The backlog was accepted for the present buffer, and might not fit in the new one.
            flush();
        }
        int fd = pin("setOption");
        try {
            check("set " + option + " on", SocketOptions.set(fd, family, kind(), option, value));
            if (option.equals(StandardSocketOptions.SO_LINGER) && (Integer) value > 0) {
                lingers = true;
            }
            if (option.equals(StandardSocketOptions.SO_SNDBUF) && writeBehind != null) {
                writeBehind.forgetRoom();
            }
        } finally {
            unpin();
        }
    }

    public <T> T getOption(SocketOption<T> option) throws IOException {
        int fd = pin("getOption");
        try {
            return SocketOptions.get(fd, this, option);
        } finally {
            unpin();
        }
    }

    /**
     * Makes {@link #close} send the end of the stream first, so that a peer sees it even if unread bytes cause a reset.
     */
    public void endStreamOnClose() {
        endsStreamOnClose = true;
    }

    @Override
    boolean mayWaitToClose() {
        return mayLinger() || hasBacklog();
    }

    @Override
    long release() {
        if (writeBehind != null) {
            writeBehind.finish();
        }
        if (endsStreamOnClose && writable && !SocketOptionCalls.resetsOnClose(fd())) {
            Syscalls.call(SYS_shutdown, fd(), SHUT_WR, 0);
        }
        return super.release();
    }

    @Override
    void throwUnreportedFailure() throws IOException {
        if (writeBehind != null) {
            writeBehind.throwIfUnreported();
        }
    }

    @Override
    void closeDropped() {
        try {
            if (mayLinger() && getOption(StandardSocketOptions.SO_LINGER) > 0) {
                setOption(StandardSocketOptions.SO_LINGER, -1);
            }
        } catch (IOException _) {
            // The runtime is closing the socket.
        }
        if (hasBacklog()) {
            Thread.startVirtualThread(super::closeDropped);
        } else {
            super.closeDropped();
        }
    }

    @Override
    long closeDescriptor() {
        if (listening) {
            // A ring may drop its last reference a moment after it reports a cancel. This frees the port now.
            Syscalls.call(SYS_shutdown, fd(), SHUT_RD, 0);
        } else if (mayLinger()) {
            Linger.await(fd());
        }
        return super.closeDescriptor();
    }

    private boolean mayLinger() {
        return lingers && kind() == Kind.TCP;
    }

    private SocketAddress queryAddress(int number, String operation) throws IOException {
        int fd = pin(operation);
        try (Arena arena = Arena.ofConfined()) {
            SocketAddresses.Slot slot = new SocketAddresses.Slot(arena);
            check(operation, Syscalls.call(number, fd, slot.reset(family), slot.lengthAddress()));
            return slot.decode();
        } finally {
            unpin();
        }
    }

    private long transferDatagram(Side side, Span span, int number, long name, long nameLength) throws IOException {
        if (span.faultIn(span.syscallBytes(), this) < 0) {
            return -EFAULT;
        }
        while (true) {
            side.clearReady();
            int result = counted(span.syscall(number, fd(), 0, name, nameLength));
            if (result != -EAGAIN) {
                return result;
            }
            endpoint.awaitReady(side);
        }
    }

    private void requireDatagrams(String operation) {
        if (kind() != Kind.UDP) {
            throw unsupported(operation);
        }
    }
}
