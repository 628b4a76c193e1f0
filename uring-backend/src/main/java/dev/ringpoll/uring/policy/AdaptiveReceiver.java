package dev.ringpoll.uring.policy;

import dev.ringpoll.spi.Span;
import dev.ringpoll.uring.BufferPolicy;
import java.io.IOException;

/**
 * {@link BufferPolicy#ADAPTIVE}. Reading ahead saves a system call and costs a copy through a pool buffer, which is a gain
 * only while reads fit the small buffers. A lease needs no copy, but reading ahead cuts a large one into pieces.
 */
final class AdaptiveReceiver extends MultishotReceiver {
    private static final int LARGE_READ_BYTES = ProvidedBuffers.SMALL_BYTES * 3 / 4;
    /**
     * Switching modes costs a cancel, so the choice follows a moving average, and switches back only at half the
     * threshold.
     */
    private static final int SMOOTHING_SHIFT = 3;

    private int averageBytes;
    private boolean large;

    AdaptiveReceiver(UringEndpoint endpoint, Bound bound) {
        super(endpoint, bound);
    }

    @Override
    public int read(Span into) throws IOException {
        int count = read(into, !large);
        if (count > 0) {
            averageBytes += (count - averageBytes) >> SMOOTHING_SHIFT;
            if (large ? averageBytes < LARGE_READ_BYTES / 2 : averageBytes >= LARGE_READ_BYTES) {
                large = !large;
                endpoint.keepPollArmed(large);
            }
        }
        return count;
    }
}
