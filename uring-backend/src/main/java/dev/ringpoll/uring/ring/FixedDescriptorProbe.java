package dev.ringpoll.uring.ring;

import static dev.ringpoll.linux.Abi.O_CLOEXEC;
import static dev.ringpoll.linux.Abi.POLLHUP;
import static dev.ringpoll.linux.Abi.POLLIN;
import static dev.ringpoll.linux.Abi.SYS_pipe2;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_OP_POLL_ADD;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_REGISTER_FILES;
import static dev.ringpoll.uring.kernel.UringAbi.IOSQE_FIXED_FILE;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.ringpoll.BackendUnavailableException;
import dev.ringpoll.linux.Syscalls;
import dev.ringpoll.uring.RingMode;
import dev.ringpoll.uring.kernel.ProbeRing;
import dev.ringpoll.uring.kernel.SetupErrors;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Before Linux 6.13, a file that is removed from a ring's table stays open while any older operation waits. */
final class FixedDescriptorProbe {
    /** A child process that is just starting holds a copy of every descriptor for a moment. */
    private static final long TIMEOUT_NANOS = 200_000_000;

    private static final int SOURCE_SLOT = 0;
    private static final int SINK_SLOT = 1;

    /** Only success is remembered. Threads that race here each find the same. */
    private static volatile boolean passed;

    private FixedDescriptorProbe() {}

    /**
     * Whether a pipe's source sees the end when its sink is removed and closed, while an operation waits on the source.
     */
    static boolean removalCloses() throws BackendUnavailableException {
        if (passed) {
            return true;
        }
        try (ProbeRing ring = new ProbeRing(RingMode.COOPERATIVE, 0);
                Arena arena = Arena.ofConfined()) {
            MemorySegment ends = arena.allocate(JAVA_INT, 2);
            SetupErrors.check("pipe", Syscalls.call(SYS_pipe2, ends.address(), O_CLOEXEC, 0));
            int source = ends.getAtIndex(JAVA_INT, SOURCE_SLOT);
            try {
                long registered = ring.queues.register(IORING_REGISTER_FILES, ends.address(), 2);
                Syscalls.close(ends.getAtIndex(JAVA_INT, SINK_SLOT));
                SetupErrors.check("registering descriptors", registered);
                ring.submit(sqe -> {
                    sqe.fill(IORING_OP_POLL_ADD, SOURCE_SLOT, 0, 0);
                    sqe.addFlags(IOSQE_FIXED_FILE);
                    sqe.setOperationFlags(POLLIN);
                });
                FixedDescriptors.update(ring.queues, SINK_SLOT, -1);
                passed = (Syscalls.poll(source, POLLHUP, TIMEOUT_NANOS) & POLLHUP) != 0;
                return passed;
            } finally {
                Syscalls.close(source);
            }
        }
    }
}
