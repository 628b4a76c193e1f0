package dev.ringpoll.experiments.serve;

import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Inet4Address;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.StandardProtocolFamily;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.util.concurrent.ThreadFactory;

/** The JDK's own sockets, on its virtual threads or on a platform thread each. */
record JdkTransport(ServerSocket listener, ThreadFactory threads, String backend) implements Transport {
    static Transport listen(Settings settings, InetSocketAddress address) throws IOException {
        ThreadFactory threads = Runtimes.jdkThreads(settings);
        // Each kind of buffer gets the JDK's shortest path: streams for arrays, channels for native memory.
        var family = address.getAddress() instanceof Inet4Address
                ? StandardProtocolFamily.INET
                : StandardProtocolFamily.INET6;
        ServerSocket listener = settings.text(Setting.API, "heap").equals("native")
                ? ServerSocketChannel.open(family).socket()
                : new ServerSocket();
        try {
            listener.setReuseAddress(true);
            listener.bind(address, Server.BACKLOG);
        } catch (IOException e) {
            listener.close();
            throw e;
        }
        return new JdkTransport(listener, threads, ServerRules.backend(settings));
    }

    @Override
    public Connection accept() throws IOException {
        Socket socket = listener.accept();
        try {
            socket.setTcpNoDelay(true);
            return new Accepted(socket, socket.getInputStream(), socket.getOutputStream());
        } catch (IOException e) {
            socket.close();
            throw e;
        }
    }

    @Override
    public InetSocketAddress address() {
        return (InetSocketAddress) listener.getLocalSocketAddress();
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }

    private record Accepted(Socket socket, InputStream in, OutputStream out) implements Connection {
        @Override
        public int read(byte[] buffer, int offset, int length) throws IOException {
            return in.read(buffer, offset, length);
        }

        @Override
        public int read(ByteBuffer buffer) throws IOException {
            return socket.getChannel().read(buffer);
        }

        @Override
        public void write(byte[] buffer, int offset, int length) throws IOException {
            out.write(buffer, offset, length);
        }

        @Override
        public void write(ByteBuffer buffer) throws IOException {
            while (buffer.hasRemaining()) {
                socket.getChannel().write(buffer);
            }
        }

        @Override
        public void limitNextRead(int millis) throws IOException {
            socket.setSoTimeout(millis);
        }

        @Override
        public void shutdownOutput() throws IOException {
            socket.shutdownOutput();
        }

        @Override
        public void close() throws IOException {
            socket.close();
        }
    }
}
