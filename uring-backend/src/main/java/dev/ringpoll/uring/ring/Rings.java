package dev.ringpoll.uring.ring;

import dev.ringpoll.spi.Processor;
import dev.ringpoll.spi.Processors;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A runtime's rings, by processor. */
public final class Rings {
    public final Processors processors;
    private final Ring[] rings;

    public Rings(Processors processors, List<Ring> rings) {
        this.processors = processors;
        this.rings = rings.toArray(Ring[]::new);
    }

    /** The caller's own ring, held until its processor's {@code exit}; null if it is on no processor. */
    public @Nullable Ring enter() {
        Processor processor = processors.enter();
        return processor == null ? null : rings[processor.index()];
    }

    public Ring get(int processor) {
        return rings[processor];
    }

    /** When any of them last abandoned its queues. */
    public long lastReplacedNanos() {
        long nanos = rings[0].replacedNanos();
        for (Ring ring : rings) {
            nanos = ring.replacedNanos() - nanos > 0 ? ring.replacedNanos() : nanos;
        }
        return nanos;
    }

    Ring forExternalThread() {
        return rings[processors.forExternalThread().index()];
    }
}
