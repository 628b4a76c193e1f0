package dev.ringpoll.experiments.applications;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import javax.net.SocketFactory;

/** pgjdbc takes a factory's class name and one string, never an object. This class finds the object by that string. */
public final class NamedSocketFactory extends SocketFactory {
    private static final List<SocketFactory> KNOWN = new ArrayList<>();

    private final SocketFactory sockets;

    /** Called by the driver, with a result of {@link #nameOf}. */
    public NamedSocketFactory(String name) {
        synchronized (KNOWN) {
            sockets = KNOWN.get(Integer.parseInt(name));
        }
    }

    static String nameOf(SocketFactory sockets) {
        synchronized (KNOWN) {
            if (!KNOWN.contains(sockets)) {
                KNOWN.add(sockets);
            }
            return Integer.toString(KNOWN.indexOf(sockets));
        }
    }

    @Override
    public Socket createSocket() throws IOException {
        return sockets.createSocket();
    }

    @Override
    public Socket createSocket(String host, int port) throws IOException {
        return sockets.createSocket(host, port);
    }

    @Override
    public Socket createSocket(String host, int port, InetAddress localHost, int localPort) throws IOException {
        return sockets.createSocket(host, port, localHost, localPort);
    }

    @Override
    public Socket createSocket(InetAddress host, int port) throws IOException {
        return sockets.createSocket(host, port);
    }

    @Override
    public Socket createSocket(InetAddress host, int port, InetAddress localHost, int localPort) throws IOException {
        return sockets.createSocket(host, port, localHost, localPort);
    }
}
