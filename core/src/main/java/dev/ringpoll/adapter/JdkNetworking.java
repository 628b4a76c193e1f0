package dev.ringpoll.adapter;

import static dev.ringpoll.linux.Abi.AF_INET;
import static dev.ringpoll.linux.Abi.AF_INET6;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.SocketException;
import java.net.StandardProtocolFamily;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.channels.SocketChannel;
import java.security.Security;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** The JVM-wide settings that the JDK's own sockets obey. */
final class JdkNetworking {
    /** Dual-stack, unless the machine has no IPv6 or {@code java.net.preferIPv4Stack} is set. */
    static final int FAMILY = usesIpv6() ? AF_INET6 : AF_INET;

    /** Whether a socket's errors may name hosts and ports. Messages reach logs and clients, so by default they do not. */
    static final boolean NAMES_ADDRESSES = includesInExceptions("hostInfo");
    /** The JDK counts a name that cannot be resolved as not being a socket's, and so gives it by default. */
    static final boolean NAMES_UNKNOWN_HOSTS = NAMES_ADDRESSES || includesInExceptions("hostInfoExclSocket");

    private JdkNetworking() {}

    /** Throws if the JDK's socket would go through a SOCKS proxy: silently bypassing the proxy would be worse. */
    static void refuseProxy(InetSocketAddress target) throws SocketException {
        ProxySelector selector = ProxySelector.getDefault();
        if (selector == null) {
            return;
        }
        String host = target.getHostString();
        String authority =
                (host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host) + ":" + target.getPort();
        List<Proxy> proxies;
        try {
            proxies = selector.select(new URI("socket", authority, null, null, null));
        } catch (URISyntaxException | IllegalArgumentException e) {
            if (target.isUnresolved()) {
                // The caller reports the unknown host.
                return;
            }
            // The cause's message has the address too.
            throw NAMES_ADDRESSES
                    ? new SocketException("cannot tell whether " + authority + " needs a proxy", e)
                    : new SocketException("cannot tell whether this address needs a proxy");
        }
        if (proxies != null && !proxies.isEmpty() && proxies.getFirst().type() == Proxy.Type.SOCKS) {
            String refusal = NAMES_ADDRESSES
                    ? "connect " + authority + ": the JVM is set to use " + proxies.getFirst()
                    : "connect: the JVM is set to use a proxy";
            throw new SocketException(
                    refusal + ", and a runtime's sockets do not speak SOCKS; use new Socket(proxy), or add the host to"
                            + " socksNonProxyHosts");
        }
    }

    /** As in the JDK, the system property overrides the security property. */
    private static boolean includesInExceptions(String category) {
        String name = "jdk.includeInExceptions";
        String categories = System.getProperty(name, Objects.requireNonNullElse(Security.getProperty(name), ""));
        return Arrays.stream(categories.split(",")).map(String::strip).anyMatch(category::equalsIgnoreCase);
    }

    private static boolean usesIpv6() {
        try {
            SocketChannel.open(StandardProtocolFamily.INET6).close();
            return true;
        } catch (UnsupportedOperationException _) {
            return false;
        } catch (IOException _) {
            // The JDK had accepted the family before it ran out of descriptors or memory.
            return true;
        }
    }
}
