package dev.ringpoll.uring;

import static dev.ringpoll.uring.UringAbi.IORING_FEAT_EXT_ARG;
import static dev.ringpoll.uring.UringAbi.IORING_FEAT_FAST_POLL;
import static dev.ringpoll.uring.UringAbi.IORING_FEAT_NODROP;
import static dev.ringpoll.uring.UringAbi.IORING_FEAT_SINGLE_MMAP;
import static dev.ringpoll.uring.UringAbi.IORING_OP_ASYNC_CANCEL;
import static dev.ringpoll.uring.UringAbi.IORING_OP_FSYNC;
import static dev.ringpoll.uring.UringAbi.IORING_OP_POLL_ADD;
import static dev.ringpoll.uring.UringAbi.IORING_OP_READ;
import static dev.ringpoll.uring.UringAbi.IORING_OP_READ_FIXED;
import static dev.ringpoll.uring.UringAbi.IORING_OP_RECV;
import static dev.ringpoll.uring.UringAbi.IORING_OP_SEND;
import static dev.ringpoll.uring.UringAbi.IORING_OP_SEND_ZC;
import static dev.ringpoll.uring.UringAbi.IORING_OP_WRITE;
import static dev.ringpoll.uring.UringAbi.IORING_OP_WRITEV;
import static dev.ringpoll.uring.UringAbi.IORING_REGISTER_PROBE;
import static dev.ringpoll.uring.UringAbi.IO_URING_OP_SUPPORTED;
import static dev.ringpoll.uring.UringAbi.IO_URING_PROBE;
import static dev.ringpoll.uring.UringAbi.IO_URING_PROBE_OP;

import dev.ringpoll.BackendUnavailableException;
import dev.ringpoll.linux.Abi;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What this kernel's io_uring can do. Distributions backport one feature without the next, so each is tried by itself
 * and none is inferred from a version or from another.
 *
 * @param sockets what its multishot operations do
 */
record KernelFeatures(SocketProbe.Findings sockets) {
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

    private static final AtomicReference<@Nullable KernelFeatures> KNOWN = new AtomicReference<>();

    /** Refuses a kernel that lacks something needed, and a sandbox that forbids one of io_uring's system calls. */
    static KernelFeatures require() throws BackendUnavailableException {
        // Tried each time, since a process can install a seccomp filter at any moment.
        try (ProbeRing ring = new ProbeRing(RingMode.COOPERATIVE, 0)) {
            boolean complete = NEEDED_FEATURES.stream().allMatch(ring.queues::hasFeature)
                    && opcodes(ring.queues).containsAll(NEEDED_OPCODES)
                    && ring.keepsPollArmed();
            if (!complete) {
                throw new BackendUnavailableException(SetupErrors.KERNEL_TOO_OLD);
            }
        }
        KernelFeatures known = KNOWN.get();
        if (known != null) {
            return known;
        }
        // Only complete answers are remembered, since limits change.
        Optional<KernelFeatures> probed = SocketProbe.run().map(KernelFeatures::new);
        probed.ifPresent(KNOWN::set);
        return probed.orElse(new KernelFeatures(SocketProbe.Findings.NOTHING));
    }

    /** The operations that the kernel supports. */
    static List<Integer> opcodes(Queues queues) throws BackendUnavailableException {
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

    /** Without the byte limit one fast sender takes the whole pool, and a missed reset leaves a read hanging. */
    boolean hasSafeMultishotReceive() {
        return sockets.receiveByteLimit() && sockets.receiveSeesReset();
    }
}
