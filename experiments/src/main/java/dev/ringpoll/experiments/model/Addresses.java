package dev.ringpoll.experiments.model;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;

/** Socket addresses as {@code HOST:PORT}, with an IPv6 host in brackets. */
public final class Addresses {
    private Addresses() {}

    public static String format(InetSocketAddress address) {
        String host = address.getAddress().getHostAddress();
        return (address.getAddress() instanceof Inet6Address ? "[" + host + "]" : host) + ":" + address.getPort();
    }

    public static InetSocketAddress parse(String hostAndPort) {
        String text = hostAndPort.strip();
        int colon = text.lastIndexOf(':');
        if (colon < 1 || text.contains("/") || !text.substring(colon + 1).matches("\\d{1,5}")) {
            throw new IllegalArgumentException("'" + hostAndPort + "' is not HOST:PORT, such as 127.0.0.1:9000");
        }
        return resolve(text.substring(0, colon), Integer.parseInt(text.substring(colon + 1)));
    }

    public static InetSocketAddress resolve(String host, int port) {
        if (port < 0 || port > 65_535) {
            throw new IllegalArgumentException("port " + port + " is out of range; ports end at 65535");
        }
        try {
            return new InetSocketAddress(InetAddress.getByName(host.strip()), port);
        } catch (UnknownHostException e) {
            throw new IllegalArgumentException("cannot resolve '" + host + "'; check the name or give an address", e);
        }
    }
}
