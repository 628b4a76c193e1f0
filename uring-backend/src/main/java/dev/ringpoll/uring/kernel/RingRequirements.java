package dev.ringpoll.uring.kernel;

import static dev.ringpoll.uring.kernel.UringAbi.IORING_FEAT_EXT_ARG;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_FEAT_FAST_POLL;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_FEAT_NODROP;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_FEAT_SINGLE_MMAP;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_OP_ASYNC_CANCEL;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_OP_FSYNC;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_OP_POLL_ADD;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_OP_READ;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_OP_READ_FIXED;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_OP_RECV;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_OP_SEND;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_OP_SEND_ZC;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_OP_WRITE;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_OP_WRITEV;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_REGISTER_PROBE;
import static dev.ringpoll.uring.kernel.UringAbi.IO_URING_OP_SUPPORTED;
import static dev.ringpoll.uring.kernel.UringAbi.IO_URING_PROBE;
import static dev.ringpoll.uring.kernel.UringAbi.IO_URING_PROBE_OP;

import dev.ringpoll.BackendUnavailableException;
import dev.ringpoll.linux.Abi;
import dev.ringpoll.uring.RingMode;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.stream.IntStream;

/** What every backend needs of io_uring. */
public final class RingRequirements {
    private static final int PROBED_OPCODES = 64;
    private static final List<Integer> NEEDED_FEATURES =
            List.of(IORING_FEAT_SINGLE_MMAP, IORING_FEAT_NODROP, IORING_FEAT_FAST_POLL, IORING_FEAT_EXT_ARG);
    private static final List<Integer> NEEDED_OPCODES = List.of(
            IORING_OP_POLL_ADD,
            IORING_OP_ASYNC_CANCEL,
            IORING_OP_READ,
            IORING_OP_READ_FIXED,
            IORING_OP_WRITE,
            IORING_OP_WRITEV,
            IORING_OP_FSYNC,
            IORING_OP_RECV,
            IORING_OP_SEND,
            IORING_OP_SEND_ZC);

    private RingRequirements() {}

    /** Refuses a kernel that lacks something needed, and a sandbox that forbids one of io_uring's system calls. */
    public static void check() throws BackendUnavailableException {
        // Tried each time, since a process can install a seccomp filter at any moment.
        try (ProbeRing ring = new ProbeRing(RingMode.COOPERATIVE, 0)) {
            boolean complete = NEEDED_FEATURES.stream().allMatch(ring.queues::hasFeature)
                    && opcodes(ring.queues).containsAll(NEEDED_OPCODES)
                    && ring.keepsPollArmed();
            if (!complete) {
                throw new BackendUnavailableException(SetupErrors.KERNEL_TOO_OLD);
            }
        }
    }

    /** The operations that the kernel supports. */
    public static List<Integer> opcodes(Queues queues) throws BackendUnavailableException {
        try (Arena arena = Arena.ofConfined()) {
            long opBytes = IO_URING_PROBE_OP.byteSize();
            MemorySegment probe = arena.allocate(IO_URING_PROBE.byteSize() + PROBED_OPCODES * opBytes, Long.BYTES);
            SetupErrors.check(
                    "io_uring_register", queues.register(IORING_REGISTER_PROBE, probe.address(), PROBED_OPCODES));
            long firstFlags = IO_URING_PROBE.byteSize() + Abi.offset(IO_URING_PROBE_OP, "flags");
            return IntStream.range(0, PROBED_OPCODES)
                    .filter(opcode ->
                            (probe.get(ValueLayout.JAVA_SHORT, firstFlags + opcode * opBytes) & IO_URING_OP_SUPPORTED)
                                    != 0)
                    .boxed()
                    .toList();
        }
    }
}
