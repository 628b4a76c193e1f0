package dev.ringpoll.adapter;

import dev.ringpoll.descriptor.Handles;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import javax.net.ServerSocketFactory;
import org.jspecify.annotations.Nullable;

/** Implements {@code IoRuntime.serverSocketFactory}. */
public final class RuntimeServerSocketFactory extends ServerSocketFactory {
    /** {@code ServerSocket} replaces it with its own default. */
    private static final int DEFAULT_BACKLOG = 0;

    private final Handles handles;

    public RuntimeServerSocketFactory(Handles handles) {
        this.handles = handles;
    }

    @Override
    public ServerSocket createServerSocket() {
        return new RuntimeServerSocket(handles);
    }

    @Override
    public ServerSocket createServerSocket(int port) throws IOException {
        return createServerSocket(port, DEFAULT_BACKLOG);
    }

    @Override
    public ServerSocket createServerSocket(int port, int backlog) throws IOException {
        return createServerSocket(port, backlog, null);
    }

    @Override
    public ServerSocket createServerSocket(int port, int backlog, @Nullable InetAddress host) throws IOException {
        ServerSocket listener = createServerSocket();
        try {
            listener.bind(new InetSocketAddress(host, port), backlog);
            return listener;
        } catch (IOException | RuntimeException e) {
            try (listener) {
                throw e;
            }
        }
    }

    private static final class RuntimeServerSocket extends ServerSocket {
        private final Handles handles;

        RuntimeServerSocket(Handles handles) {
            super(new RuntimeSocketImpl(handles, RuntimeSocketImpl.Role.SERVER));
            this.handles = handles;
        }

        /** The inherited method accepts into a socket from the JVM-wide factory, and there may be none. */
        @Override
        public Socket accept() throws IOException {
            if (isClosed()) {
                throw new SocketException("Socket is closed");
            }
            if (!isBound()) {
                throw new SocketException("Socket is not bound yet");
            }
            Socket connection = new RuntimeSocketFactory.RuntimeSocket(handles);
            implAccept(connection);
            return connection;
        }
    }
}
