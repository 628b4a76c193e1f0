package dev.ringpoll.uring;

import static dev.ringpoll.linux.Abi.RLIMIT_NOFILE;
import static dev.ringpoll.uring.UringAbi.IORING_OP_FILES_UPDATE;
import static dev.ringpoll.uring.UringAbi.IORING_REGISTER_FILES;
import static dev.ringpoll.uring.UringAbi.IORING_REGISTER_FILES_UPDATE;
import static dev.ringpoll.uring.UringAbi.IO_URING_FILES_UPDATE;

import dev.ringpoll.BackendUnavailableException;
import dev.ringpoll.linux.Abi;
import dev.ringpoll.linux.Memory;
import dev.ringpoll.linux.Syscalls;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.BitSet;

/** A ring's table of registered descriptors, in which each has the slot of its own number. For the ring's holder. */
final class FixedDescriptors {
    /** Sockets with higher numbers go unregistered. */
    private static final int MAX_SLOTS = 65_536;

    private static final MemorySegment EMPTY_SLOT = Arena.global().allocateFrom(ValueLayout.JAVA_INT, -1);

    private final int capacity = (int) Math.min(MAX_SLOTS, Syscalls.softLimit(RLIMIT_NOFILE));
    private final BitSet installed = new BitSet();

    FixedDescriptors(Queues queues) throws BackendUnavailableException {
        // Before 6.13 a removed socket stays open while any older request waits. That cannot be probed for in a
        // moment, so a feature flag from a later kernel stands in.
        if (!KernelFeatures.require().noIowait()) {
            throw new BackendUnavailableException(
                    "fixed descriptors need Linux 6.15 or later: on older kernels closing one may not close its connection");
        }
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment empty = arena.allocate(ValueLayout.JAVA_INT, capacity).fill((byte) -1);
            Refusal.check("registering descriptors", queues.register(IORING_REGISTER_FILES, empty.address(), capacity));
        }
    }

    int capacity() {
        return capacity;
    }

    /** Registers the endpoint on its first use with this ring. Returns whether it is registered. */
    boolean install(Ring ring, UringEndpoint endpoint) {
        int fd = endpoint.fd;
        if (installed.get(fd)) {
            return true;
        }
        try (Arena arena = Arena.ofConfined()) {
            long update = arena.allocate(IO_URING_FILES_UPDATE).address();
            Memory.putInt(update + Abi.offset(IO_URING_FILES_UPDATE, "offset"), fd);
            Memory.putLong(
                    update + Abi.offset(IO_URING_FILES_UPDATE, "fds"),
                    arena.allocateFrom(ValueLayout.JAVA_INT, fd).address());
            if (fd >= capacity || ring.queues.register(IORING_REGISTER_FILES_UPDATE, update, 1) != 1) {
                return false;
            }
        }
        installed.set(fd);
        endpoint.registeredWith(new Removal(ring, fd));
        return true;
    }

    /** Empties a slot. Until then the table keeps the socket open, whatever happens to its descriptor. */
    final class Removal extends Operation {
        private final Ring home;
        private final int fd;

        private Removal(Ring home, int fd) {
            this.home = home;
            this.fd = fd;
        }

        void run() {
            submitFromOutside(home);
            awaitEnd(this);
        }

        @Override
        boolean prepare(Ring ring, long sqe) {
            installed.clear(fd);
            Sqe.fill(sqe, IORING_OP_FILES_UPDATE, -1, EMPTY_SLOT.address(), 1);
            Sqe.setOffset(sqe, fd);
            return true;
        }
    }
}
