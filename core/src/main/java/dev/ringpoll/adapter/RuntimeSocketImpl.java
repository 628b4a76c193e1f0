package dev.ringpoll.adapter;

import static dev.ringpoll.linux.Abi.SHUT_RD;
import static dev.ringpoll.linux.Abi.SHUT_WR;
import static dev.ringpoll.linux.Abi.SOCK_STREAM;

import dev.ringpoll.descriptor.Handles;
import dev.ringpoll.descriptor.SocketHandle;
import dev.ringpoll.spi.Deadline;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.lang.ref.Reference;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketImpl;
import java.net.SocketOption;
import java.net.SocketTimeoutException;
import java.net.StandardSocketOptions;
import java.net.UnknownHostException;
import java.nio.channels.ClosedChannelException;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The implementation behind a runtime's {@code Socket} or {@code ServerSocket}. Those two check arguments and the order
 * of calls, and close the socket when a virtual thread's read, write or accept ends in an interrupt.
 */
final class RuntimeSocketImpl extends SocketImpl {
    private final Handles handles;
    private final Role role;

    /** Null until the socket is created or accepted. */
    private volatile @Nullable SocketCalls opened;

    private volatile int timeoutMillis;

    enum Role {
        SERVER,
        /** Obeys the JVM's {@code ProxySelector}. */
        CLIENT,
        /** Was made for {@code Proxy.NO_PROXY}. */
        DIRECT_CLIENT
    }

    @FunctionalInterface
    private interface Call<T extends @Nullable Object> {
        T on(SocketHandle socket) throws IOException;
    }

    @FunctionalInterface
    private interface Action {
        void on(SocketHandle socket) throws IOException;
    }

    RuntimeSocketImpl(Handles handles, Role role) {
        this.handles = handles;
        this.role = role;
    }

    @Override
    protected void create(boolean stream) throws IOException {
        if (!stream) {
            throw new SocketException("a Socket cannot carry datagrams: use IoRuntime.bindDatagram");
        }
        try {
            adopt(SocketHandle.open(handles, JdkNetworking.FAMILY, SOCK_STREAM, "an unconnected Socket"));
        } catch (ClosedChannelException e) {
            throw new SocketException(
                    "the IoRuntime that makes this socket is closed: use, or install, an open one", e);
        }
        if (role == Role.SERVER) {
            setOption(StandardSocketOptions.SO_REUSEADDR, true);
        }
    }

    @Override
    protected void connect(String host, int port) throws IOException {
        connect(new InetSocketAddress(host, port), 0);
    }

    @Override
    protected void connect(InetAddress host, int port) throws IOException {
        connect(new InetSocketAddress(host, port), 0);
    }

    @Override
    protected void connect(SocketAddress remote, int connectMillis) throws IOException {
        InetSocketAddress given = (InetSocketAddress) remote;
        if (role != Role.DIRECT_CLIENT) {
            JdkNetworking.refuseProxy(given);
        }
        if (given.isUnresolved()) {
            throw new UnknownHostException(JdkNetworking.NAMES_UNKNOWN_HOSTS ? given.getHostString() : "");
        }
        InetAddress host = given.getAddress().isAnyLocalAddress() ? InetAddress.getLocalHost() : given.getAddress();
        try {
            run(socket -> {
                if (connectMillis != 0) {
                    socket.out().setTimeout(TimeUnit.MILLISECONDS.toNanos(connectMillis));
                }
                socket.connect(new InetSocketAddress(host, given.getPort()));
                socket.out().setDeadline(Deadline.NONE);
                describeConnection(socket);
            });
        } catch (SocketTimeoutException e) {
            throw SocketCalls.timedOut("Connect", e);
        } catch (InterruptedIOException e) {
            throw new SocketException("Closed by interrupt", e);
        }
    }

    @Override
    protected void bind(InetAddress host, int port) throws IOException {
        run(socket -> {
            socket.bind(new InetSocketAddress(host, port));
            address = host;
            localport = ((InetSocketAddress) socket.localAddress()).getPort();
        });
    }

    @Override
    protected void listen(int backlog) throws IOException {
        run(socket -> socket.listen(backlog));
    }

    @Override
    protected void accept(SocketImpl target) throws IOException {
        if (!(target instanceof RuntimeSocketImpl connection)) {
            throw new SocketException("a runtime's ServerSocket cannot accept into a " + target.getClass());
        }
        SocketCalls calls = calls();
        run(_ -> {
            connection.adopt(calls.accept(timeoutMillis));
            connection.run(connection::describeConnection);
        });
    }

    @Override
    protected InputStream getInputStream() throws IOException {
        return new In(calls());
    }

    @Override
    protected OutputStream getOutputStream() throws IOException {
        return new Out(calls());
    }

    @Override
    protected int available() throws IOException {
        return call(SocketHandle::available);
    }

    @Override
    protected void shutdownInput() throws IOException {
        run(socket -> socket.shutdown(SHUT_RD));
    }

    @Override
    protected void shutdownOutput() throws IOException {
        run(socket -> socket.shutdown(SHUT_WR));
    }

    @Override
    protected void sendUrgentData(int data) throws IOException {
        throw new SocketException("urgent data is not supported");
    }

    @Override
    protected void close() throws IOException {
        SocketCalls current = opened;
        if (current != null) {
            try {
                current.close();
            } finally {
                Reference.reachabilityFence(this);
            }
        }
    }

    @Override
    protected Set<SocketOption<?>> supportedOptions() {
        return role == Role.SERVER ? AdapterOptions.OF_LISTENERS : AdapterOptions.OF_CONNECTIONS;
    }

    @Override
    protected <T> void setOption(SocketOption<T> option, T value) throws IOException {
        requireSupported(option);
        run(socket -> socket.setOption(option, value));
    }

    @Override
    protected <T> T getOption(SocketOption<T> option) throws IOException {
        requireSupported(option);
        return call(socket -> socket.getOption(option));
    }

    @Override
    public void setOption(int id, Object value) throws SocketException {
        try {
            if (id == SO_TIMEOUT) {
                // Some clients set this around every request, so it is no more than a store.
                calls().requireOpen();
                timeoutMillis = (Integer) value;
            } else {
                run(socket -> AdapterOptions.set(socket, id, value));
            }
        } catch (IOException e) {
            throw asSocketException(e);
        }
    }

    @Override
    public Object getOption(int id) throws SocketException {
        try {
            return id == SO_TIMEOUT ? (Object) timeoutMillis : call(socket -> AdapterOptions.get(socket, id));
        } catch (IOException e) {
            throw asSocketException(e);
        }
    }

    /** A socket that is accepted into may have a descriptor already, if an option was set on it. That one is closed. */
    private void adopt(SocketHandle socket) throws IOException {
        socket.platformThreadsIgnoreInterrupts = true;
        if (!JdkNetworking.NAMES_ADDRESSES) {
            socket.hideSubjectFromErrors();
        }
        socket.closeWhenUnreachable(this);
        close();
        opened = new SocketCalls(socket);
    }

    private void describeConnection(SocketHandle socket) throws IOException {
        InetSocketAddress remote = (InetSocketAddress) socket.remoteAddress();
        address = remote.getAddress();
        port = remote.getPort();
        localport = ((InetSocketAddress) socket.localAddress()).getPort();
    }

    private void requireSupported(SocketOption<?> option) {
        if (!supportedOptions().contains(option)) {
            throw new UnsupportedOperationException("this socket has no option " + option);
        }
    }

    private SocketCalls calls() throws SocketException {
        SocketCalls current = opened;
        if (current == null) {
            throw new SocketException("Socket not created");
        }
        return current;
    }

    private void run(Action action) throws IOException {
        this.<@Nullable Void>call(socket -> {
            action.on(socket);
            return null;
        });
    }

    private <T extends @Nullable Object> T call(Call<T> call) throws IOException {
        try {
            return call.on(calls().socket);
        } catch (ClosedChannelException e) {
            throw SocketCalls.closed(e);
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    private static SocketException asSocketException(IOException e) {
        return e instanceof SocketException known ? known : new SocketException(e.getMessage(), e);
    }

    private final class In extends InputStream {
        private final SocketCalls calls;

        In(SocketCalls calls) {
            this.calls = calls;
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
            Objects.checkFromIndexSize(offset, length, bytes.length);
            try {
                return length == 0 ? 0 : calls.read(bytes, offset, length, timeoutMillis);
            } finally {
                Reference.reachabilityFence(RuntimeSocketImpl.this);
            }
        }

        @Override
        public int available() throws IOException {
            return RuntimeSocketImpl.this.available();
        }
    }

    private final class Out extends OutputStream {
        private final SocketCalls calls;

        Out(SocketCalls calls) {
            this.calls = calls;
        }

        @Override
        public void write(int value) throws IOException {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            Objects.checkFromIndexSize(offset, length, bytes.length);
            try {
                if (length > 0) {
                    calls.write(bytes, offset, length);
                }
            } finally {
                Reference.reachabilityFence(RuntimeSocketImpl.this);
            }
        }
    }
}
