package dev.ringpoll.uring.policy;

import dev.ringpoll.linux.MappedSlabs;
import dev.ringpoll.uring.RingSizes;
import dev.ringpoll.uring.ring.ReceiveBuffers;
import dev.ringpoll.uring.ring.Ring;
import dev.ringpoll.uring.ring.Sizing;

/** Plain buffers that stand in for callers' heap arrays while the kernel holds them. */
public final class StagingBuffers extends ReceiveBuffers {
    private static final int SLAB_BYTES = 256 << 10;

    public StagingBuffers(RingSizes sizes) {
        super(Sizing.poolBytes(sizes), SLAB_BYTES, new MappedSlabs(), sizes.bufferBytes());
    }

    @Override
    public boolean holdsSpareMemory() {
        return !cache.isEmpty();
    }

    @Override
    public void trim(Ring ring) {
        cache.trim();
    }
}
