package dev.ringpoll.pool;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BufferPoolTest {
    private static final int LIMIT = 16 << 10;

    private final AtomicLong live = new AtomicLong();

    private BufferPool.Builder small() {
        return BufferPool.builder()
                .sizeClasses(1024, 64, 256)
                .slabBytes(2048)
                .limitBytes(LIMIT)
                .allocator(bytes -> {
                    SlabAllocator.Block block = SlabAllocator.ARENAS.allocate(bytes);
                    live.addAndGet(bytes);
                    return new SlabAllocator.Block(block.memory(), () -> {
                        live.addAndGet(-bytes);
                        block.free().run();
                    });
                });
    }

    @Test
    void oneUserGetsTheSameBufferAgain() {
        try (BufferPool pool = small().build()) {
            BufferCache cache = pool.newCache();
            Buffer first = cache.acquire(64);
            first.release();

            Buffer second = cache.acquire(64);
            assertThat(second).isSameAs(first);
            second.release();
        }
    }

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8})
    void randomUseKeepsBuffersApartAndTheAccountsRight(long seed) {
        record Held(Buffer buffer, long mark) {}
        Random random = new Random(seed);
        List<Held> held = new ArrayList<>();
        try (BufferPool pool = small().build()) {
            List<BufferCache> caches = List.of(pool.newCache(), pool.newCache());
            int refused = 0;
            for (int step = 0; step < 4000; step++) {
                BufferCache cache = caches.get(random.nextInt(2));
                boolean filling = step / 500 % 2 == 0;
                if (random.nextInt(20) == 0) {
                    cache.trim();
                } else if (held.isEmpty() || random.nextInt(10) < (filling ? 7 : 3)) {
                    int bytes = 1 + random.nextInt(1 << (6 + 2 * random.nextInt(3)));
                    Buffer buffer = cache.acquire(bytes);
                    if (buffer == null) {
                        refused++;
                        assertThat(pool.pooledBytes()).isGreaterThan(LIMIT - 1024);
                        continue;
                    }
                    assertThat(buffer.capacity()).isEqualTo(bytes <= 64 ? 64 : bytes <= 256 ? 256 : 1024);
                    long mark = random.nextLong();
                    buffer.segment().set(JAVA_LONG, 0, mark);
                    buffer.segment().set(JAVA_LONG, buffer.capacity() - 8, mark);
                    held.add(new Held(buffer, mark));
                } else {
                    Held last = held.remove(random.nextInt(held.size()));
                    MemorySegment memory = last.buffer.segment();
                    assertThat(memory.get(JAVA_LONG, 0)).isEqualTo(last.mark);
                    assertThat(memory.get(JAVA_LONG, memory.byteSize() - 8)).isEqualTo(last.mark);
                    if (random.nextBoolean()) {
                        cache.release(last.buffer);
                    } else {
                        last.buffer.release();
                    }
                }
                assertThat(pool.allocatedBytes()).isEqualTo(live.get()).isLessThanOrEqualTo(LIMIT);
                assertThat(pool.bytesInUse())
                        .isEqualTo(held.stream()
                                .mapToLong(h -> h.buffer.capacity())
                                .sum());
            }
            assertThat(refused).as("acquires that met the limit").isPositive();
            held.forEach(h -> h.buffer.release());
        }
        assertThat(live).hasValue(0);
    }

    @Test
    void shrinksAfterABurstButKeepsWhatIsInUse() {
        try (BufferPool pool = small().build()) {
            BufferCache cache = pool.newCache();
            Buffer kept = cache.acquire(1024);
            Stream.generate(() -> cache.acquire(1024))
                    .takeWhile(Objects::nonNull)
                    .toList()
                    .forEach(Buffer::release);
            cache.trim();
            assertThat(live).as("slabs used since the last trim stay").hasValue(LIMIT);
            cache.trim();
            assertThat(live).hasValue(2048);
            kept.release();
            cache.trim();
            assertThat(cache.isEmpty()).isTrue();
        }
    }

    @Test
    void idleSlabsOfOneClassMakeRoomForAnother() {
        try (BufferPool pool = small().build()) {
            BufferCache cache = pool.newCache();
            Stream.generate(() -> cache.acquire(64))
                    .takeWhile(Objects::nonNull)
                    .toList()
                    .forEach(cache::release);
            Buffer large = cache.acquire(1024);
            assertThat(large).isNotNull();
            large.release();
        }
    }

    @Test
    void buffersReleasedByAnotherThreadComeBack() throws Exception {
        try (BufferPool pool = small().build()) {
            BufferCache cache = pool.newCache();
            var passing = new ArrayBlockingQueue<Buffer>(4);
            int rounds = 5_000;
            Thread releaser = Thread.ofPlatform().start(() -> {
                try {
                    for (int i = 0; i < rounds; i++) {
                        passing.take().release();
                    }
                } catch (InterruptedException e) {
                    throw new AssertionError(e);
                }
            });
            for (int i = 0; i < rounds; i++) {
                passing.put(cache.acquire(1024));
            }
            releaser.join();
            assertThat(pool.bytesInUse()).isZero();
            assertThat(pool.allocatedBytes()).isLessThanOrEqualTo(8 * 1024);
        }
    }

    @Test
    void aBufferOutlivesItsPoolAndThenFreesItsSlab() {
        BufferPool pool = small().build();
        BufferCache cache = pool.newCache();
        Buffer buffer = cache.acquire(64);
        cache.acquire(256).release();
        pool.close();
        assertThat(live).hasValue(2048);
        assertThat(cache.acquire(64)).isNull();
        buffer.segment().fill((byte) 1);
        buffer.release();
        assertThat(live).hasValue(0);
    }

    @Test
    void unpooledMemoryIsOutsideTheLimitAndGoesAtOnce() {
        try (BufferPool pool = small().build()) {
            Buffer buffer = pool.unpooled(2 * LIMIT);
            assertThat(pool.pooledBytes()).isZero();
            assertThat(pool.bytesInUse()).isEqualTo(2 * LIMIT);
            buffer.release();
            assertThat(live).hasValue(0);
        }
    }

    @Test
    void aSystemOutOfMemoryLooksLikeAnEmptyPool() {
        try (BufferPool pool = small().allocator(bytes -> {
                    throw new OutOfMemoryError();
                })
                .build()) {
            assertThat(pool.newCache().acquire(1)).isNull();
            assertThat(pool.pooledBytes()).isZero();
        }
    }

    @Test
    void anAllocatorThatThrowsUsesUpNoneOfTheLimit() {
        RuntimeException failure = new IllegalStateException("the allocator's arena is closed");
        try (BufferPool pool = small().allocator(bytes -> {
                    throw failure;
                })
                .build()) {
            assertThatThrownBy(() -> pool.newCache().acquire(1)).isSameAs(failure);
            assertThat(pool.pooledBytes()).isZero();
        }
    }

    @Test
    @SuppressWarnings("restricted")
    void aBlockThatTheHeapCannotDescribeIsFreed() {
        var freed = new AtomicInteger();
        // More buffers than an array can hold, so the JVM throws OutOfMemoryError without filling the heap.
        var block = new SlabAllocator.Block(
                MemorySegment.NULL.reinterpret(64L * Integer.MAX_VALUE), freed::incrementAndGet);
        try (BufferPool pool =
                BufferPool.builder().sizeClasses(64).allocator(_ -> block).build()) {
            assertThat(pool.newCache().acquire(64)).isNull();
            assertThat(freed).hasValue(1);
            assertThatThrownBy(() -> pool.unpooled(64)).isInstanceOf(OutOfMemoryError.class);
            assertThat(freed).hasValue(2);
            assertThat(pool.pooledBytes()).isZero();
        }
    }

    @Test
    void aLeakReportNamesWhoAcquired() {
        try (BufferPool pool = small().trackLeaks(true).build()) {
            Buffer leaked = pool.newCache().acquire(64);
            assertThat(pool.leaks())
                    .singleElement()
                    .satisfies(leak -> assertThat(leak).hasStackTraceContaining("aLeakReportNamesWhoAcquired"));
            leaked.release();
            assertThat(pool.leaks()).isEmpty();
        }
    }

    @Test
    void misuseIsRefused() {
        try (BufferPool pool = small().build()) {
            BufferCache cache = pool.newCache();
            Buffer buffer = cache.acquire(1);
            buffer.release();
            assertThatThrownBy(buffer::release).hasMessageContaining("twice");
            assertThatThrownBy(() -> cache.acquire(1025)).hasMessageContaining("1024");
            assertThatThrownBy(pool::leaks).hasMessageContaining("trackLeaks");
        }
        assertThatThrownBy(() -> small().limitBytes(512).build()).hasMessageContaining("no room");
        assertThatThrownBy(() -> small().sizeClasses(0)).hasMessageContaining("at least 1");
    }
}
