package dev.ringpoll.descriptor;

import static dev.ringpoll.linux.Abi.IPPROTO_TCP;
import static dev.ringpoll.linux.Abi.SK_MEMINFO_SNDBUF;
import static dev.ringpoll.linux.Abi.SK_MEMINFO_WMEM_ALLOC;
import static dev.ringpoll.linux.Abi.SK_MEMINFO_WMEM_QUEUED;
import static dev.ringpoll.linux.Abi.SOL_SOCKET;
import static dev.ringpoll.linux.Abi.SO_MEMINFO;
import static dev.ringpoll.linux.Abi.TCP_CLOSE;
import static dev.ringpoll.linux.Abi.TCP_NOTSENT_LOWAT;

import dev.ringpoll.linux.SocketOptionCalls;
import dev.ringpoll.linux.Syscalls;
import dev.ringpoll.spi.Descriptor;

/** What write-behind needs to know of the kernel's queue of bytes to be sent on a stream socket. */
final class SendQueue {
    /** The kernel charges a packet's bookkeeping to the send buffer too. That is about 1 KiB. */
    private static final int PACKET_OVERHEAD_BYTES = 2 << 10;

    private SendQueue() {}

    /** How much of the send buffer is free, in the units of {@link #cost}. It is 0 if the kernel will not say. */
    static int room(int fd) {
        int[] memory = new int[SK_MEMINFO_WMEM_QUEUED + 1];
        SocketOptionCalls.get(fd, SOL_SOCKET, SO_MEMINFO, memory);
        // Unix sockets keep the first account, and TCP the second.
        return memory[SK_MEMINFO_SNDBUF] - Math.max(memory[SK_MEMINFO_WMEM_ALLOC], memory[SK_MEMINFO_WMEM_QUEUED]);
    }

    /**
     * An estimate from above of the room that bytes take. They count twice, since the kernel may round their memory up
     * to a power of two.
     *
     * @param startsSend false for bytes that join others in one send
     */
    static int cost(int bytes, boolean startsSend) {
        return 2 * bytes + (startsSend ? PACKET_OVERHEAD_BYTES : 0);
    }

    /** Lets a TCP socket fill its send buffer, also on a system whose {@code tcp_notsent_lowat} would stop it sooner. */
    static void liftLimitOnUnsentBytes(int fd) {
        SocketOptionCalls.set(fd, IPPROTO_TCP, TCP_NOTSENT_LOWAT, Integer.MAX_VALUE);
    }

    /**
     * How many bytes the kernel took and will not deliver, because the connection is broken or is about to be reset. A
     * Unix socket has no such bytes: what is sent is in the peer's queue at once.
     */
    static long droppedBytes(Pollable socket, boolean closing) {
        int fd = socket.fd();
        boolean dropped = socket.kind() == Descriptor.Kind.TCP
                && (SocketOptionCalls.tcpState(fd) == TCP_CLOSE || (closing && closeResets(socket)));
        return dropped ? Math.max(0, Syscalls.unacknowledgedBytes(fd)) : 0;
    }

    private static boolean closeResets(Pollable socket) {
        return SocketOptionCalls.resetsOnClose(socket.fd())
                || socket.endpoint.bufferedBytes() > 0
                || Syscalls.queuedBytes(socket.fd()) > 0;
    }
}
