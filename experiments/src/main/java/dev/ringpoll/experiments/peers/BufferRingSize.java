package dev.ringpoll.experiments.peers;

import dev.ringpoll.experiments.cli.Setting;
import dev.ringpoll.experiments.cli.Settings;
import dev.ringpoll.experiments.load.LoadSpec;

/**
 * A peer's buffer ring, fitted to the load as someone who knew the load would fit it: a buffer takes all that a
 * connection has in flight, and there are two for each connection. A larger ring would only cycle through more cache.
 */
record BufferRingSize(int buffers, int bufferBytes) {
    private static final int MAX_BUFFER_BYTES = 64 << 10;
    private static final int MAX_RING_BYTES = 256 << 20;
    private static final int MIN_BUFFERS = 128;
    /** Netty holds the count in a signed short. */
    private static final int MAX_BUFFERS = 16_384;

    static BufferRingSize fittedTo(Settings settings, int minBufferBytes) {
        LoadSpec load = LoadSpec.of(settings);
        long inFlightBytes = (long) load.maxPayloadBytes() * load.depth();
        int bufferBytes = powerOfTwo(inFlightBytes, minBufferBytes, MAX_BUFFER_BYTES);
        long wanted = 2L * load.active() * Math.ceilDiv(inFlightBytes, bufferBytes);
        long share = wanted / settings.number(Setting.PROCESSORS, 1);
        return new BufferRingSize(
                powerOfTwo(share, MIN_BUFFERS, Math.min(MAX_BUFFERS, MAX_RING_BYTES / bufferBytes)), bufferBytes);
    }

    private static int powerOfTwo(long atLeast, int min, int max) {
        return Integer.highestOneBit(2 * Math.clamp(atLeast, min, max) - 1);
    }
}
