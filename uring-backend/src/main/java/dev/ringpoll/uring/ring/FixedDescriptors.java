package dev.ringpoll.uring.ring;

import static dev.ringpoll.linux.Abi.RLIMIT_NOFILE;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_OP_FILES_UPDATE;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_REGISTER_FILES;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_REGISTER_FILES_UPDATE;
import static dev.ringpoll.uring.kernel.UringAbi.IO_URING_FILES_UPDATE;

import dev.ringpoll.BackendUnavailableException;
import dev.ringpoll.linux.Abi;
import dev.ringpoll.linux.Memory;
import dev.ringpoll.linux.Syscalls;
import dev.ringpoll.uring.kernel.Queues;
import dev.ringpoll.uring.kernel.SetupErrors;
import dev.ringpoll.uring.kernel.Sqe;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.BitSet;

/**
 * A ring's table of registered descriptors, in which each has the slot of its own number. Accessed only by the thread
 * that holds the ring.
 */
public final class FixedDescriptors {
    /** Sockets with higher numbers go unregistered. */
    private static final int MAX_SLOTS = 65_536;

    private static final MemorySegment EMPTY_SLOT = Arena.global().allocateFrom(ValueLayout.JAVA_INT, -1);

    private final int capacity = (int) Math.min(MAX_SLOTS, Syscalls.softLimit(RLIMIT_NOFILE));
    private final BitSet installed = new BitSet(capacity);

    /** Whether the kernel has refused a socket. Later ones then go unregistered. */
    private boolean refused;

    public FixedDescriptors(Queues queues) throws BackendUnavailableException {
        if (!FixedDescriptorProbe.removalCloses()) {
            throw new BackendUnavailableException(
                    "fixed descriptors need Linux 6.13 or later: on this kernel closing one may not close its connection");
        }
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment empty = arena.allocate(ValueLayout.JAVA_INT, capacity).fill((byte) -1);
            SetupErrors.check(
                    "registering descriptors", queues.register(IORING_REGISTER_FILES, empty.address(), capacity));
        }
    }

    public int capacity() {
        return capacity;
    }

    /** Registers the endpoint on its first use with this ring. Returns whether it is registered. */
    boolean install(Ring ring, RingEndpoint endpoint) {
        int fd = endpoint.fd;
        if (installed.get(fd)) {
            return true;
        }
        if (fd >= capacity || refused) {
            return false;
        }
        // Record the removal first, so that a full heap cannot leave a socket in the table that nobody will remove.
        endpoint.registeredWith(new Removal(ring, fd));
        refused = update(ring.queues, fd, fd) != 1;
        installed.set(fd, !refused);
        return !refused;
    }

    /** Puts a descriptor, or -1 for none, in a slot. Returns 1 or a negated errno. */
    static long update(Queues queues, int slot, int fd) {
        try (Arena arena = Arena.ofConfined()) {
            long update = arena.allocate(IO_URING_FILES_UPDATE).address();
            Memory.putInt(update + Abi.offset(IO_URING_FILES_UPDATE, "offset"), slot);
            Memory.putLong(
                    update + Abi.offset(IO_URING_FILES_UPDATE, "fds"),
                    arena.allocateFrom(ValueLayout.JAVA_INT, fd).address());
            return queues.register(IORING_REGISTER_FILES_UPDATE, update, 1);
        }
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
            awaitEndFirst(this);
        }

        @Override
        protected boolean prepare(Ring ring, Sqe sqe) {
            installed.clear(fd);
            sqe.fill(IORING_OP_FILES_UPDATE, -1, EMPTY_SLOT.address(), 1);
            sqe.setOffset(fd);
            return true;
        }
    }
}
