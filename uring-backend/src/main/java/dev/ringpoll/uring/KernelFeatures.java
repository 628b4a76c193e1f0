package dev.ringpoll.uring;

import static dev.ringpoll.linux.Abi.EBADF;
import static dev.ringpoll.linux.Abi.EINVAL;
import static dev.ringpoll.uring.UringAbi.IORING_FEAT_NO_IOWAIT;
import static dev.ringpoll.uring.UringAbi.IORING_OP_RECV;
import static dev.ringpoll.uring.UringAbi.IORING_OP_SENDMSG_ZC;
import static dev.ringpoll.uring.UringAbi.IORING_RECV_MULTISHOT;
import static dev.ringpoll.uring.UringAbi.IORING_REGISTER_PROBE;
import static dev.ringpoll.uring.UringAbi.IOSQE_BUFFER_SELECT;
import static dev.ringpoll.uring.UringAbi.IO_URING_OP_SUPPORTED;
import static dev.ringpoll.uring.UringAbi.IO_URING_PROBE;
import static dev.ringpoll.uring.UringAbi.IO_URING_PROBE_OP;

import dev.ringpoll.BackendUnavailableException;
import dev.ringpoll.linux.Abi;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * What this kernel's io_uring can do, found by trying it on a small ring.
 *
 * @param noIowait whether a wait can be kept from counting as iowait
 * @param multishotByteLimit whether a multishot receive takes a limit on its total
 */
record KernelFeatures(boolean noIowait, boolean multishotByteLimit) {
    private static final int PROBED_OPCODES = 64;
    private static final AtomicReference<@Nullable KernelFeatures> KNOWN = new AtomicReference<>();

    /** Refuses a kernel without the features of Linux 6.1. Only success is remembered, since limits change. */
    static KernelFeatures require() throws BackendUnavailableException {
        KernelFeatures known = KNOWN.get();
        if (known != null) {
            return known;
        }
        try (Queues queues = new Queues(1, 2, RingMode.COOPERATIVE)) {
            // The last opcode that 6.1 added. Multishot requests cannot be probed for, and are older than it.
            Refusal.check("probing io_uring", supports(queues, IORING_OP_SENDMSG_ZC) ? 0 : -EINVAL);
            known = new KernelFeatures(queues.hasFeature(IORING_FEAT_NO_IOWAIT), takesByteLimit(queues));
        }
        KNOWN.set(known);
        return known;
    }

    static boolean supports(Queues queues, int opcode) {
        try (Arena arena = Arena.ofConfined()) {
            long opBytes = IO_URING_PROBE_OP.byteSize();
            MemorySegment probe = arena.allocate(IO_URING_PROBE.byteSize() + PROBED_OPCODES * opBytes, Long.BYTES);
            long flags = IO_URING_PROBE.byteSize() + opcode * opBytes + Abi.offset(IO_URING_PROBE_OP, "flags");
            return queues.register(IORING_REGISTER_PROBE, probe.address(), PROBED_OPCODES) >= 0
                    && (probe.get(ValueLayout.JAVA_SHORT, flags) & IO_URING_OP_SUPPORTED) != 0;
        }
    }

    /** A kernel that knows the field gets as far as the bad descriptor; an older one stops with EINVAL. */
    private static boolean takesByteLimit(Queues queues) {
        long sqe = queues.nextEntry();
        Sqe.fill(sqe, IORING_OP_RECV, -1, 0, 0);
        Sqe.addFlags(sqe, IOSQE_BUFFER_SELECT);
        Sqe.setModifiers(sqe, IORING_RECV_MULTISHOT);
        Sqe.setByteLimit(sqe, 1);
        queues.commit();
        queues.publish();
        queues.enter(0, 0);
        int[] seen = new int[1];
        queues.reap((userData, result, flags) -> seen[0] = result);
        return seen[0] == -EBADF;
    }
}
