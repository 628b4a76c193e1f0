package dev.ringpoll.uring;

import static dev.ringpoll.uring.kernel.UringAbi.IORING_FEAT_NO_IOWAIT;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_OP_SEND_ZC;

import dev.ringpoll.uring.driver.KernelFeatures;
import dev.ringpoll.uring.kernel.BufferRing;
import dev.ringpoll.uring.kernel.ProbeRing;
import dev.ringpoll.uring.kernel.Queues;
import dev.ringpoll.uring.kernel.RingRequirements;
import dev.ringpoll.uring.policy.RegisteredBuffers;
import dev.ringpoll.uring.ring.FixedDescriptors;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Finds out what io_uring allows this process, by trying each feature. */
public final class UringSupport {
    private static final String SAFE_MULTISHOT_KERNEL = "6.17 (as updated after March 2026)";

    /**
     * One thing that was tried.
     *
     * @param name what it is
     * @param firstKernel the Linux version from which ringpoll can use it
     * @param available whether it worked
     * @param detail what it is for or, if it failed, the cause and the cure
     */
    public record Feature(String name, String firstKernel, boolean available, String detail) {}

    private interface Attempt {
        boolean run(Queues queues) throws IOException;
    }

    private UringSupport() {}

    /** The first feature is io_uring itself. */
    public static List<Feature> probe() {
        RingMode usual = RingMode.COOPERATIVE;
        return List.of(
                attempt("io_uring", "6.1", "the hybrid and uring backends", usual, queues -> true),
                attempt("provided buffers", "6.1", "the provided, multishot and adaptive policies", usual, queues -> {
                    queues.bufferRings.add(new BufferRing(queues, 0, ProbeRing.SIZES.poolBuffers()));
                    return true;
                }),
                attempt("registered buffers", "6.1", "the registered policy", usual, queues -> {
                    RegisteredBuffers.fixed(queues, ProbeRing.SIZES).close();
                    return true;
                }),
                attempt(
                        "fixed descriptors",
                        "6.13",
                        "the fixed-descriptors option",
                        usual,
                        queues -> new FixedDescriptors(queues).capacity() > 0),
                attempt(
                        "multishot accept",
                        "6.1",
                        "the multishot-accept option",
                        usual,
                        queues -> KernelFeatures.require().sockets().multishotAccept()),
                attempt(
                        "zero-copy send",
                        "6.1",
                        "the zero-copy write path",
                        usual,
                        queues -> RingRequirements.opcodes(queues).contains(IORING_OP_SEND_ZC)),
                attempt("deferred ring", "6.1", "the default ring mode", RingMode.DEFERRED, queues -> true),
                attempt("SQPOLL", "6.1", "the sqpoll ring mode", RingMode.SQPOLL, queues -> true),
                attempt(
                        "no iowait",
                        "6.15",
                        "keeping idle rings from showing as iowait",
                        usual,
                        queues -> queues.hasFeature(IORING_FEAT_NO_IOWAIT)),
                attempt(
                        "multishot byte limit",
                        "6.17",
                        "multishot receives, which polling replaces otherwise",
                        usual,
                        queues -> KernelFeatures.require().sockets().receiveByteLimit()),
                attempt(
                        "multishot sees resets",
                        SAFE_MULTISHOT_KERNEL,
                        "multishot receives, which polling replaces otherwise",
                        usual,
                        queues -> KernelFeatures.require().sockets().receiveSeesReset()));
    }

    /** Why {@link BufferPolicy#MULTISHOT} would only poll here, if it would. */
    public static Optional<String> whyNoMultishotReceive() {
        Feature safe = attempt(
                "multishot receive",
                SAFE_MULTISHOT_KERNEL,
                "multishot receives",
                RingMode.COOPERATIVE,
                queues -> KernelFeatures.require().hasSafeMultishotReceive());
        return safe.available() ? Optional.empty() : Optional.of(safe.detail());
    }

    private static Feature attempt(String name, String firstKernel, String use, RingMode mode, Attempt attempt) {
        try {
            KernelFeatures.require();
            try (Queues queues = new Queues(ProbeRing.SIZES.sqEntries(), ProbeRing.SIZES.cqEntries(), mode)) {
                boolean works = attempt.run(queues);
                return new Feature(
                        name,
                        firstKernel,
                        works,
                        works ? "for " + use : "use Linux " + firstKernel + " or later for " + use);
            }
        } catch (IOException e) {
            return new Feature(name, firstKernel, false, String.valueOf(e.getMessage()));
        }
    }
}
