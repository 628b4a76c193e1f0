package dev.ringpoll.uring.deferred;

import static dev.ringpoll.linux.Abi.AF_UNSPEC;
import static dev.ringpoll.linux.Abi.SHUT_RDWR;
import static dev.ringpoll.linux.Abi.SOCKADDR_IN;
import static dev.ringpoll.linux.Abi.SYS_connect;
import static dev.ringpoll.linux.Abi.SYS_shutdown;

import dev.ringpoll.linux.Memory;
import dev.ringpoll.linux.SocketOptionCalls;
import dev.ringpoll.linux.Syscalls;
import dev.ringpoll.spi.Descriptor;
import dev.ringpoll.thread.Parking;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * Closes what an abandoned ring may still hold open. The kernel drops such a ring's references in the background, and
 * before Linux 6.13 not while the ring's issuer is in an uninterruptible call. Until then, closing the descriptor would
 * not end its connection.
 */
public final class AbandonedReferences {
    /** Several times what the kernel takes when nothing holds it up. It reports no event for that. */
    private static final long RELEASE_NANOS = 50_000_000;

    private AbandonedReferences() {}

    /**
     * Called when the descriptor is about to be closed. It ends the connection as closing the last reference would, or
     * else waits for the kernel to drop the ring's references.
     */
    public static void prepareClose(Descriptor descriptor, long abandonedNanos) {
        int fd = descriptor.fd();
        boolean tcp = descriptor.kind() == Descriptor.Kind.TCP;
        boolean unread = Syscalls.queuedBytes(fd) > 0;
        if (tcp && (unread || SocketOptionCalls.resetsOnClose(fd))) {
            disconnect(fd);
        } else if (descriptor.kind().isStreamSocket() && !unread) {
            Syscalls.call(SYS_shutdown, fd, SHUT_RDWR, 0);
        } else {
            Parking.sleepUninterruptibly(descriptor, abandonedNanos + RELEASE_NANOS - System.nanoTime());
        }
    }

    /** Connecting to AF_UNSPEC sends a reset. */
    private static void disconnect(int fd) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment nowhere = arena.allocate(SOCKADDR_IN);
            Memory.putShort(nowhere.address(), AF_UNSPEC);
            Syscalls.call(SYS_connect, fd, nowhere.address(), nowhere.byteSize());
        }
    }
}
