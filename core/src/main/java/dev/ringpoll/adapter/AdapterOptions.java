package dev.ringpoll.adapter;

import static java.net.StandardSocketOptions.IP_TOS;
import static java.net.StandardSocketOptions.SO_KEEPALIVE;
import static java.net.StandardSocketOptions.SO_LINGER;
import static java.net.StandardSocketOptions.SO_RCVBUF;
import static java.net.StandardSocketOptions.SO_REUSEADDR;
import static java.net.StandardSocketOptions.SO_REUSEPORT;
import static java.net.StandardSocketOptions.SO_SNDBUF;
import static java.net.StandardSocketOptions.TCP_NODELAY;
import static jdk.net.ExtendedSocketOptions.TCP_KEEPCOUNT;
import static jdk.net.ExtendedSocketOptions.TCP_KEEPIDLE;
import static jdk.net.ExtendedSocketOptions.TCP_KEEPINTERVAL;
import static jdk.net.ExtendedSocketOptions.TCP_QUICKACK;

import dev.ringpoll.descriptor.SocketHandle;
import dev.ringpoll.jdk.OptionalModules;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.net.SocketImpl;
import java.net.SocketOption;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The options of the {@code java.net} adapters, and the numbers by which {@code Socket}'s setters name them. */
final class AdapterOptions {
    static final Set<SocketOption<?>> OF_LISTENERS = withExtended(SO_RCVBUF, SO_REUSEADDR, SO_REUSEPORT, IP_TOS);
    static final Set<SocketOption<?>> OF_CONNECTIONS = withExtended(
            SO_RCVBUF, SO_SNDBUF, SO_REUSEADDR, SO_REUSEPORT, SO_KEEPALIVE, SO_LINGER, IP_TOS, TCP_NODELAY);

    private AdapterOptions() {}

    static void set(SocketHandle socket, int id, Object value) throws IOException {
        switch (id) {
            case SocketImpl.SO_LINGER -> socket.setOption(SO_LINGER, value instanceof Integer seconds ? seconds : -1);
            case SocketImpl.SO_OOBINLINE -> {
                if (value.equals(true)) {
                    throw new SocketException("urgent data is not supported, so SO_OOBINLINE cannot be turned on");
                }
            }
            default -> set(socket, byId(id), value);
        }
    }

    static Object get(SocketHandle socket, int id) throws IOException {
        return switch (id) {
            case SocketImpl.SO_BINDADDR -> ((InetSocketAddress) socket.localAddress()).getAddress();
            case SocketImpl.SO_OOBINLINE -> false;
            default -> socket.getOption(byId(id));
        };
    }

    private static Set<SocketOption<?>> withExtended(SocketOption<?>... standard) {
        Set<SocketOption<?>> all = new HashSet<>(List.of(standard));
        if (OptionalModules.HAS_JDK_NET) {
            all.addAll(List.of(TCP_QUICKACK, TCP_KEEPIDLE, TCP_KEEPINTERVAL, TCP_KEEPCOUNT));
        }
        return Set.copyOf(all);
    }

    private static <T> void set(SocketHandle socket, SocketOption<T> option, Object value) throws IOException {
        socket.setOption(option, option.type().cast(value));
    }

    private static SocketOption<?> byId(int id) throws SocketException {
        return switch (id) {
            case SocketImpl.TCP_NODELAY -> TCP_NODELAY;
            case SocketImpl.SO_REUSEADDR -> SO_REUSEADDR;
            case SocketImpl.SO_REUSEPORT -> SO_REUSEPORT;
            case SocketImpl.SO_KEEPALIVE -> SO_KEEPALIVE;
            case SocketImpl.SO_LINGER -> SO_LINGER;
            case SocketImpl.SO_SNDBUF -> SO_SNDBUF;
            case SocketImpl.SO_RCVBUF -> SO_RCVBUF;
            case SocketImpl.IP_TOS -> IP_TOS;
            default -> throw new SocketException("there is no socket option " + id);
        };
    }
}
