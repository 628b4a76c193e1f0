package dev.ringpoll.pool;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class LeaseTest {
    private final BufferPool pool = BufferPool.builder().trackLeaks(true).build();
    private final BufferCache cache = pool.newCache();

    /** Lends the bytes 2, 3, ... 11. */
    private Lease lease() {
        Buffer buffer = cache.acquire(16);
        for (int i = 0; i < 16; i++) {
            buffer.segment().set(JAVA_BYTE, i, (byte) i);
        }
        return new Lease(buffer, 2, 10);
    }

    @AfterEach
    void nothingLeaked() {
        assertThat(pool.leaks()).isEmpty();
        pool.close();
    }

    @Test
    void showsOnlyItsOwnBytes() {
        try (Lease first = lease();
                Lease lease = lease()) {
            assertThat(lease.length()).isEqualTo(10);
            assertThat(lease.getByte(9)).isEqualTo((byte) 11);
            assertThat(lease.getInt(1)).isEqualTo(0x03040506);
            assertThat(lease.getLong(0)).isEqualTo(0x0203040506070809L);
            byte[] copy = new byte[4];
            lease.copyTo(7, copy, 1, 3);
            assertThat(copy).containsExactly(0, 9, 10, 11);
            assertThat(lease.segment().toArray(JAVA_BYTE)).hasSize(10).startsWith(2, 3);
            assertThatThrownBy(() -> first.getByte(10)).isInstanceOf(IndexOutOfBoundsException.class);
            assertThatThrownBy(() -> first.getLong(3)).isInstanceOf(IndexOutOfBoundsException.class);
            assertThatThrownBy(() -> first.copyTo(-1, copy, 0, 1)).isInstanceOf(IndexOutOfBoundsException.class);
        }
    }

    @Test
    void everyUseThrowsOnceAnyThreadHasClosedIt() {
        Lease lease = lease();
        CompletableFuture.runAsync(lease::close).join();
        lease.close();
        List<Runnable> uses = List.of(
                lease::length,
                () -> lease.getByte(0),
                () -> lease.getInt(0),
                () -> lease.getLong(0),
                () -> lease.copyTo(0, new byte[1], 0, 1),
                lease::segment);
        uses.forEach(use -> assertThatThrownBy(use::run).hasMessage("the lease is closed"));
    }

    @Test
    void aSegmentConfinesTheLeaseAndDiesWithIt() {
        Lease lease = lease();
        MemorySegment view = lease.segment();
        assertThatThrownBy(CompletableFuture.runAsync(lease::close)::join)
                .hasCauseInstanceOf(WrongThreadException.class);
        assertThat(view.get(JAVA_BYTE, 0)).isEqualTo((byte) 2);
        lease.close();
        assertThatThrownBy(() -> view.get(JAVA_BYTE, 0)).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void aCloseDuringNativeUseReleasesOnlyAfterIt() throws IOException {
        Lease lease = lease();
        int length = lease.withAddress(lease, (same, address, bytes) -> {
            same.close();
            assertThat(pool.leaks()).hasSize(1);
            return bytes;
        });
        assertThat(length).isEqualTo(10);
    }
}
