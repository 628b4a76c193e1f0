package dev.ringpoll.experiments.peers;

import dev.ringpoll.experiments.load.LoadSpec;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;

/**
 * Fits a peer's receive buffers to the load, as someone who knew the load would. A buffer ring has room for twice what
 * is in flight; a larger one would only cycle through more cache.
 *
 * @param connections the active ones, on each processor
 * @param inFlightBytes on each connection
 */
public record ReceiveBuffers(int connections, long inFlightBytes) {
    /** The most that any server, ours included, is set up to take in one read. */
    public static final int MAX_BUFFER_BYTES = 256 << 10;

    private static final int MIN_BUFFER_BYTES = 256;
    private static final int MIN_INCREMENTAL_BUFFER_BYTES = 4096;
    private static final int MAX_RING_BYTES = 256 << 20;
    /** A stream that arrives in pieces takes a whole buffer for each piece. */
    private static final int MIN_WHOLE_BUFFERS = 128;

    private static final int MIN_INCREMENTAL_BUFFERS = 16;
    /** Netty holds the count in a signed short. */
    private static final int MAX_BUFFERS = 16_384;

    record Ring(int buffers, int bufferBytes) {}

    static ReceiveBuffers of(Settings settings) {
        LoadSpec load = LoadSpec.of(settings);
        return new ReceiveBuffers(
                Math.ceilDiv(load.active(), settings.number(Setting.PROCESSORS)),
                (long) load.maxPayloadBytes() * load.depth());
    }

    /** More than is in flight, since a read that fills its buffer is followed by another that finds nothing. */
    int bytesForOneRead() {
        return powerOfTwo(inFlightBytes + 1, MIN_BUFFER_BYTES, MAX_BUFFER_BYTES);
    }

    /** For a ring in which each receive takes a buffer of its own. */
    Ring wholeRing() {
        int bufferBytes = powerOfTwo(inFlightBytes, MIN_BUFFER_BYTES, MAX_BUFFER_BYTES);
        return ring(connections * Math.ceilDiv(inFlightBytes, bufferBytes), MIN_WHOLE_BUFFERS, bufferBytes);
    }

    /** For a ring in which each receive takes only the bytes that it fills. */
    Ring incrementalRing() {
        int bufferBytes = powerOfTwo(inFlightBytes, MIN_INCREMENTAL_BUFFER_BYTES, MAX_BUFFER_BYTES);
        return ring(Math.ceilDiv(connections * inFlightBytes, bufferBytes), MIN_INCREMENTAL_BUFFERS, bufferBytes);
    }

    private static Ring ring(long buffersInFlight, int minBuffers, int bufferBytes) {
        int maxBuffers = Math.min(MAX_BUFFERS, MAX_RING_BYTES / bufferBytes);
        return new Ring(powerOfTwo(2 * buffersInFlight, minBuffers, maxBuffers), bufferBytes);
    }

    private static int powerOfTwo(long atLeast, int min, int max) {
        return Integer.highestOneBit(2 * Math.clamp(atLeast, min, max) - 1);
    }
}
