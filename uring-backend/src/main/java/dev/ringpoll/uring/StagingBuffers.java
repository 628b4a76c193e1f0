package dev.ringpoll.uring;

import dev.ringpoll.linux.MappedSlabs;

/** Plain buffers that stand in for callers' heap arrays while the kernel holds them. */
final class StagingBuffers extends ReceiveBuffers {
    private static final int SLAB_BYTES = 256 << 10;

    StagingBuffers(RingSizes sizes) {
        super(sizes.poolBytes(), SLAB_BYTES, new MappedSlabs(), sizes.bufferBytes());
    }

    @Override
    boolean holdsSpareMemory() {
        return !cache.isEmpty();
    }

    @Override
    void trim(Ring ring) {
        cache.trim();
    }
}
