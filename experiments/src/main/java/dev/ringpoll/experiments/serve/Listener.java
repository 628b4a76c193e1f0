package dev.ringpoll.experiments.serve;

import dev.ringpoll.FD;
import dev.ringpoll.IoRuntime;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import java.io.Closeable;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.SocketAddress;
import java.net.StandardProtocolFamily;
import java.nio.channels.ServerSocketChannel;
import org.apache.commons.io.function.IOSupplier;

/** A listening socket of any blocking contestant. */
record Listener(Closeable socket, SocketAddress address, IOSupplier<Connection> connections) {
    static Listener open(Network network, Settings settings, InetSocketAddress address) throws IOException {
        IoRuntime io = network.runtime();
        if (io != null && !settings.is(Setting.API, "socket")) {
            FD fd = io.listen(address, Server.BACKLOG);
            return new Listener(fd, fd.localAddress(), () -> new FdConnection(fd.accept()));
        }
        // Each kind of buffer gets the JDK's shortest path: streams for arrays, channels for native memory.
        ServerSocket socket = settings.is(Setting.API, "native") ? openChannel(address) : network.listen(address);
        return new Listener(socket, socket.getLocalSocketAddress(), () -> SocketConnection.of(socket.accept()));
    }

    private static ServerSocket openChannel(InetSocketAddress address) throws IOException {
        boolean ipv4 = address.getAddress() instanceof Inet4Address;
        var channel = ServerSocketChannel.open(ipv4 ? StandardProtocolFamily.INET : StandardProtocolFamily.INET6);
        try {
            return channel.bind(address, Server.BACKLOG).socket();
        } catch (IOException e) {
            channel.close();
            throw e;
        }
    }
}
