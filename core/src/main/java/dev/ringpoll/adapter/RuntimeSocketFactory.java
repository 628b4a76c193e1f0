package dev.ringpoll.adapter;

import dev.ringpoll.descriptor.Handles;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.util.Objects;
import javax.net.SocketFactory;
import org.jspecify.annotations.Nullable;

/** Implements {@code IoRuntime.socketFactory}. */
public final class RuntimeSocketFactory extends SocketFactory {
    private final Handles handles;

    public RuntimeSocketFactory(Handles handles) {
        this.handles = handles;
    }

    @Override
    public Socket createSocket() throws SocketException {
        return new RuntimeSocket(handles);
    }

    @Override
    public Socket createSocket(@Nullable String host, int port) throws IOException {
        return connected(named(host, port), null);
    }

    @Override
    public Socket createSocket(@Nullable String host, int port, @Nullable InetAddress localHost, int localPort)
            throws IOException {
        return connected(named(host, port), new InetSocketAddress(localHost, localPort));
    }

    @Override
    public Socket createSocket(InetAddress host, int port) throws IOException {
        return connected(new InetSocketAddress(Objects.requireNonNull(host), port), null);
    }

    @Override
    public Socket createSocket(InetAddress host, int port, @Nullable InetAddress localHost, int localPort)
            throws IOException {
        return connected(
                new InetSocketAddress(Objects.requireNonNull(host), port), new InetSocketAddress(localHost, localPort));
    }

    private Socket connected(InetSocketAddress remote, @Nullable InetSocketAddress local) throws IOException {
        Socket socket = createSocket();
        try {
            if (local != null) {
                socket.bind(local);
            }
            socket.connect(remote);
            return socket;
        } catch (IOException | RuntimeException e) {
            try (socket) {
                throw e;
            }
        }
    }

    private static InetSocketAddress named(@Nullable String host, int port) {
        return host == null
                ? new InetSocketAddress(InetAddress.getLoopbackAddress(), port)
                : new InetSocketAddress(host, port);
    }

    /** The {@code Socket} constructor that takes a {@code SocketImpl} is protected, so this needs a subclass. */
    static final class RuntimeSocket extends Socket {
        RuntimeSocket(Handles handles) throws SocketException {
            super(new RuntimeSocketImpl(handles, RuntimeSocketImpl.Role.CLIENT));
        }
    }
}
