package dev.ringpoll.spi;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ringpoll.pool.Buffer;
import dev.ringpoll.pool.BufferPool;
import dev.ringpoll.pool.Lease;
import dev.ringpoll.scheduler.Scheduler;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class SpanTest {
    private static final int SIZE = 64;

    private final Arena automatic = Arena.ofAuto();

    @AutoClose
    @SuppressWarnings("MustBeClosedChecker") // JUnit closes it.
    private final Arena shared = Arena.ofShared();

    @AutoClose
    private final BufferPool pool = BufferPool.builder().build();

    private final Processors counts = new Scheduler(1, false, 0, Duration.ZERO, Duration.ZERO);

    /** Some memory, and a way to set a span to a part of it. */
    private record Target(MemorySegment whole, Consumer<Span> setter) {
        Span set(Span span) {
            setter.accept(span);
            return span;
        }
    }

    private List<Target> targets(int offset, int length) {
        byte[] array = new byte[SIZE];
        ByteBuffer sliced = ByteBuffer.allocate(SIZE + 5).position(5).slice();
        ByteBuffer direct = ByteBuffer.allocateDirect(SIZE);
        MemorySegment longs = MemorySegment.ofArray(new long[SIZE / Long.BYTES]);
        MemorySegment own = automatic.allocate(SIZE);
        MemorySegment revocable = shared.allocate(SIZE);
        return List.of(
                new Target(MemorySegment.ofArray(array), span -> span.set(array, offset, length)),
                new Target(
                        MemorySegment.ofBuffer(sliced),
                        span -> span.set(sliced.position(offset).limit(offset + length))),
                new Target(
                        MemorySegment.ofBuffer(direct),
                        span -> span.set(direct.position(offset).limit(offset + length))),
                new Target(longs, span -> span.set(longs.asSlice(offset, length))),
                new Target(own, span -> span.set(own.asSlice(offset, length))),
                new Target(revocable, span -> span.set(revocable.asSlice(offset, length))));
    }

    /** One span serves them all in turn, as a side's does, so this also shows that it forgets its old memory. */
    @Test
    void copiesInPiecesMoveExactlyTheNamedBytesOfEveryKindOfMemory() {
        Random random = new Random(1);
        Span span = new Span();
        for (int round = 0; round < 200; round++) {
            int offset = random.nextInt(SIZE);
            byte[] bytes = new byte[random.nextInt(SIZE - offset + 1)];
            random.nextBytes(bytes);
            MemorySegment source = automatic.allocateFrom(JAVA_BYTE, bytes);
            byte[] expected = new byte[SIZE];
            System.arraycopy(bytes, 0, expected, offset, bytes.length);
            for (Target target : targets(offset, bytes.length)) {
                target.set(span);
                for (int done = 0, piece; span.remaining() > 0; done += piece, span.advance(piece)) {
                    piece = random.nextInt(1, span.remaining() + 1);
                    if (random.nextBoolean()) {
                        span.copyFrom(source.address() + done, piece, counts);
                    } else {
                        span.copyFrom(bytes, done, piece, counts);
                    }
                }
                assertThat(target.whole().toArray(JAVA_BYTE)).isEqualTo(expected);

                int skipped = random.nextInt(bytes.length + 1);
                byte[] rest = new byte[bytes.length - skipped];
                MemorySegment nativeRest = automatic.allocate(rest.length);
                target.set(span).advance(skipped);
                span.copyTo(rest, 0, counts);
                span.copyTo(nativeRest.address(), rest.length, counts);
                assertThat(rest).isEqualTo(Arrays.copyOfRange(bytes, skipped, bytes.length));
                assertThat(nativeRest.toArray(JAVA_BYTE)).isEqualTo(rest);
            }
        }
    }

    @Test
    void theKernelMayHoldOnlyNativeMemoryThatNoOtherThreadCanFree() {
        List<Span> spans =
                targets(8, 8).stream().map(target -> target.set(new Span())).toList();
        assertThat(spans).map(Span::isStable).containsExactly(false, false, true, false, true, false);
        assertThat(spans).map(Span::isRevocable).containsExactly(false, false, false, false, false, true);
        assertThat(new Span().setLease().isStable()).isFalse();
    }

    @Test
    void memoryThatWasFreedIsRefusedBeforeAnyByteIsTaken() {
        Span span = new Span();
        MemorySegment memory;
        try (Arena closing = Arena.ofShared()) {
            memory = closing.allocate(SIZE);
            span.set(memory);
        }
        assertThatThrownBy(span::requireAlive).isInstanceOf(IllegalStateException.class);
        assertThatThrownBy(() -> new Span().set(memory)).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void aLeasesSizeFollowsTheReadsWithinItsBounds() {
        Span span = new Span();
        assertThat(List.of(4 << 10, 16 << 10, 64 << 10, 256 << 10, 1, 1, 1, 1))
                .map(bytes -> {
                    Buffer buffer = pool.unpooled(span.setLease().remaining());
                    span.lend(buffer, 0, bytes);
                    try (Lease lease = span.takeLease()) {
                        assertThat(lease.length()).isEqualTo(bytes);
                    }
                    return span.setLease().remaining() >> 10;
                })
                .containsExactly(16, 64, 256, 256, 64, 16, 4, 4);
    }
}
