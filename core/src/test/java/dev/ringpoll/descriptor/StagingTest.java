package dev.ringpoll.descriptor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringpoll.pool.Buffer;
import dev.ringpoll.pool.BufferCache;
import dev.ringpoll.pool.BufferPool;
import org.junit.jupiter.api.Test;

class StagingTest {
    /** A thread keeps the memory while it is parked, and its processor runs others meanwhile. */
    @Test
    void aProcessorsMemoryServesOneCallAtATime() {
        Staging staging = new Staging();
        assertThat(staging.tryTake()).isTrue();
        assertThat(staging.tryTake()).isFalse();
        staging.close();
        assertThat(staging.tryTake()).isTrue();
    }

    @Test
    void aBorrowedBufferGoesBackToItsPool() {
        try (BufferPool pool = BufferPool.builder().build()) {
            BufferCache cache = pool.newCache();
            Buffer buffer = cache.acquire(256);
            try (Staging staging = new Staging(buffer)) {
                assertThat(staging.address()).isEqualTo(buffer.address());
                assertThat(pool.bytesInUse()).isPositive();
            }
            assertThat(pool.bytesInUse()).isZero();
        }
    }
}
