package dev.ringpoll.agent.behaviour;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;

/** Both ends of a loopback connection. */
public record Connection(Socket near, Socket far) implements AutoCloseable {
    public static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    /** @param channels whether the ends are those of channels, in which case the JDK runs other code */
    public static Connection open(boolean channels) throws IOException {
        try (ServerSocket listener = channels ? ServerSocketChannel.open().socket() : new ServerSocket()) {
            listener.bind(ANY_PORT);
            Socket near = channels ? SocketChannel.open().socket() : new Socket();
            near.connect(listener.getLocalSocketAddress());
            Socket far = listener.accept();
            near.setTcpNoDelay(true);
            far.setTcpNoDelay(true);
            return new Connection(near, far);
        }
    }

    /** The near end's last read was short, so that the agent has its next one wait first. */
    public static Connection drained(boolean channels) throws IOException {
        Connection connection = open(channels);
        connection.send("x");
        assertThat(connection.receive()).isEqualTo("x");
        return connection;
    }

    public void send(String text) throws IOException {
        far.getOutputStream().write(text.getBytes(UTF_8));
    }

    /** One read of the near end, or null at the end of the stream. */
    public String receive() throws IOException {
        byte[] bytes = new byte[100];
        int count = near.getInputStream().read(bytes);
        return count < 0 ? null : new String(bytes, 0, count, UTF_8);
    }

    public void reset() throws IOException {
        far.setSoLinger(true, 0);
        far.close();
    }

    @Override
    public void close() throws IOException {
        near.close();
        far.close();
    }
}
