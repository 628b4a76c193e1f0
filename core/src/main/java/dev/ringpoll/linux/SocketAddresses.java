package dev.ringpoll.linux;

import static dev.ringpoll.linux.Abi.AF_INET;
import static dev.ringpoll.linux.Abi.AF_INET6;
import static dev.ringpoll.linux.Abi.AF_UNIX;
import static dev.ringpoll.linux.Abi.SOCKADDR_IN;
import static dev.ringpoll.linux.Abi.SOCKADDR_IN6;
import static dev.ringpoll.linux.Abi.SOCKADDR_UN;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.StructLayout;
import java.lang.foreign.ValueLayout;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.UnixDomainSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteOrder;
import java.nio.channels.UnsupportedAddressTypeException;

/** Socket addresses, between the JDK's form and the kernel's. */
public final class SocketAddresses {
    private static final ValueLayout.OfShort PORT = JAVA_SHORT.withOrder(ByteOrder.BIG_ENDIAN);
    private static final long PORT_OFFSET = Abi.offset(SOCKADDR_IN, "sin_port");
    private static final long IPV4_OFFSET = Abi.offset(SOCKADDR_IN, "sin_addr");
    private static final long IPV6_OFFSET = Abi.offset(SOCKADDR_IN6, "sin6_addr");
    private static final long SCOPE_OFFSET = Abi.offset(SOCKADDR_IN6, "sin6_scope_id");
    private static final long PATH_OFFSET = Abi.offset(SOCKADDR_UN, "sun_path");
    private static final long MAX_PATH_BYTES = SOCKADDR_UN.byteSize() - PATH_OFFSET - 1;

    private SocketAddresses() {}

    public static int familyOf(SocketAddress address) throws UnknownHostException {
        return switch (address) {
            case InetSocketAddress inet -> resolved(inet) instanceof Inet4Address ? AF_INET : AF_INET6;
            case UnixDomainSocketAddress _ -> AF_UNIX;
            default -> throw new UnsupportedAddressTypeException();
        };
    }

    public static MemorySegment encode(SocketAddress address, int family, Arena arena) throws IOException {
        MemorySegment name = arena.allocate(layoutOf(family));
        name.set(JAVA_SHORT, 0, (short) family);
        switch (address) {
            case UnixDomainSocketAddress unix
            when family == AF_UNIX -> {
                byte[] path = PathBytes.encode(unix.getPath());
                if (path.length > MAX_PATH_BYTES) {
                    throw new SocketException(unix + " has " + path.length + " bytes; a Unix socket's path has at most "
                            + MAX_PATH_BYTES);
                }
                put(name, PATH_OFFSET, path);
            }
            case InetSocketAddress inet
            when family != AF_UNIX -> {
                name.set(PORT, PORT_OFFSET, (short) inet.getPort());
                putHost(name, family, resolved(inet));
            }
            default -> throw new UnsupportedAddressTypeException();
        }
        return name;
    }

    private static void putHost(MemorySegment name, int family, InetAddress host) throws SocketException {
        if (host instanceof Inet6Address ipv6) {
            if (family != AF_INET6) {
                throw new SocketException("an IPv4 socket cannot use an IPv6 address");
            }
            put(name, IPV6_OFFSET, host.getAddress());
            name.set(JAVA_INT, SCOPE_OFFSET, ipv6.getScopeId());
        } else if (family == AF_INET) {
            put(name, IPV4_OFFSET, host.getAddress());
        } else if (!host.isAnyLocalAddress()) {
            // ::ffff:a.b.c.d. The IPv4 wildcard stays ::, which stands for both families.
            name.set(JAVA_SHORT, IPV6_OFFSET + 10, (short) -1);
            put(name, IPV6_OFFSET + 12, host.getAddress());
        }
    }

    private static InetAddress resolved(InetSocketAddress address) throws UnknownHostException {
        if (address.isUnresolved()) {
            throw new UnknownHostException(address.getHostString());
        }
        return address.getAddress();
    }

    private static StructLayout layoutOf(int family) {
        return family == AF_INET ? SOCKADDR_IN : family == AF_INET6 ? SOCKADDR_IN6 : SOCKADDR_UN;
    }

    private static void put(MemorySegment name, long offset, byte[] bytes) {
        MemorySegment.copy(bytes, 0, name, JAVA_BYTE, offset, bytes.length);
    }

    /** Room for an address that the kernel fills in, and for its length. */
    public static final class Slot {
        private final MemorySegment name;
        private final MemorySegment length;

        public Slot(Arena arena) {
            // The extra byte ends a path that fills the structure.
            name = arena.allocate(SOCKADDR_UN.byteSize() + 1, Long.BYTES);
            length = arena.allocate(JAVA_INT);
        }

        /** Sets the length to that of the family's addresses, and returns where the address goes. */
        public long reset(int family) {
            name.set(JAVA_SHORT, 0, (short) family);
            length.set(JAVA_INT, 0, (int) layoutOf(family).byteSize());
            return name.address();
        }

        public long lengthAddress() {
            return length.address();
        }

        public SocketAddress decode() throws UnknownHostException {
            int family = name.get(JAVA_SHORT, 0);
            if (family == AF_UNIX) {
                int pathBytes = 0;
                while (name.get(JAVA_BYTE, PATH_OFFSET + pathBytes) != 0) {
                    pathBytes++;
                }
                return UnixDomainSocketAddress.of(PathBytes.decode(bytes(PATH_OFFSET, pathBytes)));
            }
            int port = Short.toUnsignedInt(name.get(PORT, PORT_OFFSET));
            if (family == AF_INET) {
                return new InetSocketAddress(InetAddress.getByAddress(bytes(IPV4_OFFSET, 4)), port);
            }
            int scope = name.get(JAVA_INT, SCOPE_OFFSET);
            byte[] host = bytes(IPV6_OFFSET, 16);
            return new InetSocketAddress(
                    scope == 0 ? InetAddress.getByAddress(host) : Inet6Address.getByAddress(null, host, scope), port);
        }

        private byte[] bytes(long offset, int count) {
            return name.asSlice(offset, count).toArray(JAVA_BYTE);
        }
    }
}
