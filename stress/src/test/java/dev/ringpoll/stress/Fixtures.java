package dev.ringpoll.stress;

import dev.ringpoll.pool.BufferPool;
import dev.ringpoll.pool.SlabAllocator;
import dev.ringpoll.scheduler.Scheduler;
import dev.ringpoll.spi.Buffers;
import dev.ringpoll.spi.Descriptor;
import dev.ringpoll.spi.Endpoint;
import dev.ringpoll.spi.Side;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.concurrent.Callable;

/** Creates the objects that the classes under test depend on. */
public final class Fixtures {
    /** For races that count events, and never run a processor. */
    public static final Scheduler IDLE_SCHEDULER = newScheduler();

    public static final Buffers BUFFERS = new Buffers(IDLE_SCHEDULER);

    private Fixtures() {}

    /** One processor and no carrier: an actor takes the carrier's part. */
    public static Scheduler newScheduler() {
        return new Scheduler(1, false, 0, Duration.ZERO, Duration.ZERO);
    }

    /** Real sides, on a number that is never passed to the kernel. */
    public static Descriptor newDescriptor() {
        return new Descriptor(IDLE_SCHEDULER, BUFFERS, -1, Descriptor.Kind.TCP, "race") {};
    }

    /** The real waiting loop, with an actor as the source of readiness. */
    public static Endpoint newEndpoint(Descriptor descriptor) {
        return new Endpoint(descriptor) {
            @Override
            protected void watch(Side side) {}

            @Override
            public void detach() {}
        };
    }

    /** A pool that needs no closing: the collector frees its one slab. */
    public static BufferPool newPool(int bufferBytes, int buffers) {
        return BufferPool.builder()
                .sizeClasses(bufferBytes)
                .limitBytes((long) bufferBytes * buffers)
                .allocator(bytes -> new SlabAllocator.Block(Arena.ofAuto().allocate(bytes, Long.BYTES), () -> {}))
                .build();
    }

    /** For a static field, whose initialiser may not throw a checked exception. */
    public static <T> T unchecked(Callable<T> action) {
        try {
            return action.call();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }
}
