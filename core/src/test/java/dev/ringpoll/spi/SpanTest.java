package dev.ringpoll.spi;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SpanTest {
    @Test
    void prefetchTouchesOnlyWhereTheBytesWouldGo() {
        Random random = new Random(1);
        for (int i = 0; i < 2000; i++) {
            byte[] array = new byte[random.nextInt(1, 40)];
            int offset = random.nextInt(array.length + 1);
            int length = random.nextInt(array.length - offset + 1);
            int arrived = random.nextInt(50);
            int copied = Math.min(arrived, length);
            Arrays.fill(array, offset, offset + copied, (byte) 1);
            assertThat(prefetch(new Span().set(array, offset, length), arrived)).isEqualTo(copied == 0 ? 0 : 3);
        }
    }

    /** The poller may see one call's array with another call's position. */
    @Test
    void prefetchIgnoresAPositionOutsideTheArray() {
        byte[] array = {1, 1, 1, 1};
        assertThat(prefetch(new Span().set(array, -1, 4), 4)).isZero();
        assertThat(prefetch(new Span().set(array, 2, 4), 4)).isZero();
        assertThat(prefetch(new Span().set(array, Integer.MAX_VALUE, 4), 4)).isZero();
    }

    @Test
    void aSpanThatIsSetAgainForgetsItsOldMemory() {
        Span span = new Span().set(new byte[] {1}, 0, 1);
        assertThat(prefetch(span.set(MemorySegment.ofArray(new long[1])), 1)).isZero();
        assertThat(span.isStable()).isFalse();
        assertThat(span.setLease().set(4096, 8).isStable()).isTrue();
        assertThat(span.address()).isEqualTo(4096);
    }

    private static int prefetch(Span span, int bytes) {
        span.prefetch(bytes);
        return span.prefetched;
    }
}
