package dev.ringpoll.uring.driver;

import dev.ringpoll.BackendUnavailableException;
import dev.ringpoll.uring.kernel.RingRequirements;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * What this kernel's io_uring can do. Distributions backport one feature without the next, so each is tried by itself
 * and none is inferred from a version or from another.
 *
 * @param sockets what its multishot operations do
 */
public record KernelFeatures(SocketProbe.Findings sockets) {
    private static final AtomicReference<@Nullable KernelFeatures> KNOWN = new AtomicReference<>();

    /** Throws what {@link RingRequirements#check} does. */
    public static KernelFeatures require() throws BackendUnavailableException {
        RingRequirements.check();
        KernelFeatures known = KNOWN.get();
        if (known != null) {
            return known;
        }
        // Only complete answers are remembered, since limits change.
        Optional<KernelFeatures> probed = SocketProbe.run().map(KernelFeatures::new);
        probed.ifPresent(KNOWN::set);
        return probed.orElse(new KernelFeatures(SocketProbe.Findings.NOTHING));
    }

    /** Without the byte limit one fast sender takes the whole pool, and a missed reset leaves a read hanging. */
    public boolean hasSafeMultishotReceive() {
        return sockets.receiveByteLimit() && sockets.receiveSeesReset();
    }
}
