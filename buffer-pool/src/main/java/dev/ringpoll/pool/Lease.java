package dev.ringpoll.pool;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Bytes on loan from a pool. Once it is closed every use throws {@link IllegalStateException}, so a lease never shows
 * what its buffer holds next. Any thread may use or close it, until {@link #segment} confines it.
 */
public final class Lease implements AutoCloseable {
    private static final ValueLayout.OfInt INT = ValueLayout.JAVA_INT_UNALIGNED.withOrder(ByteOrder.BIG_ENDIAN);
    private static final ValueLayout.OfLong LONG = ValueLayout.JAVA_LONG_UNALIGNED.withOrder(ByteOrder.BIG_ENDIAN);
    private static final int CLOSED = Integer.MIN_VALUE;
    private static final int CONFINED = 1 << 30;
    private static final VarHandle STATE;

    static {
        try {
            STATE = MethodHandles.lookup().findVarHandle(Lease.class, "state", int.class);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Lease.state", e);
        }
    }

    private final Buffer buffer;
    private final long slabOffset;
    private final int length;

    /**
     * The number of uses under way, plus CLOSED and CONFINED. Whoever brings it to exactly CLOSED, the closer or the
     * last use to finish, releases the buffer.
     */
    private volatile int state;

    /** Written once, by the thread that set CONFINED. */
    private volatile @Nullable View view;

    private record View(Thread owner, Arena arena, MemorySegment segment) {}

    /** Takes over {@code buffer}, and lends {@code length} bytes of it from {@code offset}. */
    public Lease(Buffer buffer, int offset, int length) {
        Objects.checkFromIndexSize(offset, length, buffer.capacity());
        this.buffer = buffer;
        this.slabOffset = (long) buffer.index() * buffer.capacity() + offset;
        this.length = length;
    }

    public int length() {
        requireUsable(state);
        return length;
    }

    public byte getByte(int index) {
        Objects.checkIndex(index, length);
        pin();
        try {
            return slab().get(JAVA_BYTE, slabOffset + index);
        } finally {
            unpin();
        }
    }

    /** Four bytes in network order. */
    public int getInt(int index) {
        Objects.checkFromIndexSize(index, Integer.BYTES, length);
        pin();
        try {
            return slab().get(INT, slabOffset + index);
        } finally {
            unpin();
        }
    }

    /** Eight bytes in network order. */
    public long getLong(int index) {
        Objects.checkFromIndexSize(index, Long.BYTES, length);
        pin();
        try {
            return slab().get(LONG, slabOffset + index);
        } finally {
            unpin();
        }
    }

    public void copyTo(int from, byte[] destination, int offset, int count) {
        Objects.checkFromIndexSize(from, count, length);
        pin();
        try {
            MemorySegment.copy(slab(), JAVA_BYTE, slabOffset + from, destination, offset, count);
        } finally {
            unpin();
        }
    }

    /**
     * The bytes as a segment that dies with the lease. Only closing an arena revokes a segment, and a shared arena
     * takes microseconds to close, so this confines the lease: other threads get {@link WrongThreadException}.
     */
    @SuppressWarnings("MustBeClosedChecker") // The arena is closed with the lease.
    public MemorySegment segment() {
        pin();
        try {
            if (((int) STATE.getAndBitwiseOr(this, CONFINED) & CONFINED) != 0) {
                return ownView().segment();
            }
            Arena arena = Arena.ofConfined();
            MemorySegment segment = slab().asSlice(slabOffset, length).reinterpret(arena, null);
            view = new View(Thread.currentThread(), arena, segment);
            // A close that came before CONFINED was set has not seen the arena.
            if (state < 0) {
                arena.close();
                throw closed();
            }
            return segment;
        } finally {
            unpin();
        }
    }

    /** Runs native I/O on the bytes, which stay valid until it returns even if the lease is closed meanwhile. */
    public <T> int withAddress(T context, NativeUse<T> use) throws IOException {
        pin();
        try {
            return use.apply(context, slab().address() + slabOffset, length);
        } finally {
            unpin();
        }
    }

    /** Returns the buffer to its pool. A second call does nothing. */
    @Override
    public void close() {
        int seen;
        do {
            seen = state;
            if (seen < 0) {
                return;
            }
            if ((seen & CONFINED) != 0) {
                Arena arena = ownView().arena();
                if (arena.scope().isAlive()) {
                    arena.close();
                }
            }
        } while (!STATE.compareAndSet(this, seen, seen | CLOSED));
        releaseIfLast(seen | CLOSED);
    }

    private MemorySegment slab() {
        return buffer.slab.block.memory();
    }

    private void pin() {
        int seen;
        do {
            seen = state;
            requireUsable(seen);
        } while (!STATE.compareAndSet(this, seen, seen + 1));
    }

    private void unpin() {
        releaseIfLast((int) STATE.getAndAdd(this, -1) - 1);
    }

    private void releaseIfLast(int now) {
        if ((now & ~CONFINED) == CLOSED) {
            buffer.release();
        }
    }

    private void requireUsable(int seen) {
        if (seen < 0) {
            throw closed();
        }
        if ((seen & CONFINED) != 0) {
            ownView();
        }
    }

    private View ownView() {
        View current = view;
        if (current == null || !current.owner().equals(Thread.currentThread())) {
            throw new WrongThreadException("the lease is confined to the thread that asked for its segment");
        }
        return current;
    }

    private static IllegalStateException closed() {
        return new IllegalStateException("the lease is closed");
    }

    /**
     * I/O on a lease's memory, which must not keep the address.
     *
     * @param <T> what the I/O needs, passed through so that the function captures nothing
     */
    @FunctionalInterface
    public interface NativeUse<T> {
        int apply(T context, long address, int length) throws IOException;
    }
}
