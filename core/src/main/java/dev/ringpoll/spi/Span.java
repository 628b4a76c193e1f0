package dev.ringpoll.spi;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.ringpoll.Counter;
import dev.ringpoll.jdk.FullHeap;
import dev.ringpoll.linux.Memory;
import dev.ringpoll.linux.Syscalls;
import dev.ringpoll.pool.Buffer;
import dev.ringpoll.pool.Lease;
import dev.ringpoll.pool.SlabAllocator;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The part of a caller's buffer that a call has yet to transfer, whatever kind of buffer it is. Each side has one for
 * all its calls, so that they allocate nothing. Only the calling thread changes it.
 */
public final class Span {
    /** A critical downcall holds off safepoints, so one call moves no more than takes about 100 µs. */
    public static final int MAX_SYSCALL_BYTES = 256 << 10;

    /** Native memory takes an ordinary downcall, which holds up only its processor. */
    private static final int MAX_ORDINARY_BYTES = 4 << 20;

    private static final int MIN_LEASE_BYTES = 4 << 10;
    private static final int MAX_LEASE_BYTES = MAX_SYSCALL_BYTES;
    private static final Class<?> SHARED_SCOPE = sharedScopeClass();

    /** The memory is this array, or else this segment, or else native memory that is {@linkplain #isStable stable}. */
    private byte @Nullable [] array;

    /** In the heap, or in a shared arena that may be closed at any time. */
    private @Nullable MemorySegment segment;

    /** There is no memory yet: the read is to leave a {@code lease}. */
    private boolean wantsLease;

    /** An offset in the array or the segment, or an address. */
    private long position;

    private int remaining;
    /** Whether the memory is a mapped file, so that touching it may wait for a disk. */
    private boolean mapped;

    private @Nullable Lease lease;
    private int leaseBytes = MIN_LEASE_BYTES;

    public Span() {}

    public Span set(byte[] bytes, int offset, int length) {
        set(offset, length);
        array = bytes;
        return this;
    }

    /** The caller keeps the buffer reachable for as long as the span is in use, and moves its position. */
    public Span set(ByteBuffer buffer) {
        if (buffer.hasArray()) {
            return set(buffer.array(), buffer.arrayOffset() + buffer.position(), buffer.remaining());
        }
        // Making the segment twice keeps the first from escaping, so that a direct buffer costs no allocation.
        MemorySegment view = MemorySegment.ofBuffer(buffer);
        long address = view.isMapped() ? 0 : stableAddress(view);
        return address != 0 ? set(address, buffer.remaining()) : set(MemorySegment.ofBuffer(buffer));
    }

    /** The caller keeps the segment reachable for as long as the span is in use. Only its first 2 GiB count. */
    public Span set(MemorySegment memory) {
        int length = (int) Math.min(memory.byteSize(), Integer.MAX_VALUE);
        long address = stableAddress(memory);
        set(address, length);
        segment = address != 0 ? null : memory;
        mapped = memory.isMapped();
        return this;
    }

    /** Native memory that the caller keeps valid. The other setters begin with this, and then name their memory. */
    public Span set(long address, int length) {
        clear();
        wantsLease = false;
        mapped = false;
        position = address;
        remaining = length;
        return this;
    }

    public Span setLease() {
        set(0, leaseBytes);
        wantsLease = true;
        return this;
    }

    /** Forgets the caller's buffer, so that an idle descriptor does not keep it alive. */
    public void clear() {
        array = null;
        segment = null;
    }

    public int remaining() {
        return remaining;
    }

    public void advance(int bytes) {
        position += bytes;
        remaining -= bytes;
    }

    public boolean wantsLease() {
        return wantsLease;
    }

    /** Whether it is native memory that no other thread can free, so that the kernel may hold it during a wait. */
    public boolean isStable() {
        return array == null && segment == null && !wantsLease;
    }

    /** Whether it is stable, and starts where {@code O_DIRECT} needs it to. */
    public boolean isAligned() {
        return isStable() && position % SlabAllocator.ALIGNMENT_BYTES == 0;
    }

    public boolean isMapped() {
        return mapped;
    }

    /**
     * If the span is a mapped file, waits until its next bytes are in memory. A page fault during the transfer would
     * wait for the disk while holding the processor, a safepoint or the socket's lock.
     *
     * @return 0, or -EFAULT if the file has been cut short or cannot be read
     */
    public int faultIn(int length, Descriptor target) {
        return mapped ? target.faultIn(memory().address() + position, length) : 0;
    }

    /** Throws if the memory has been freed, before bytes are taken from the kernel that would have nowhere to go. */
    public void requireAlive() {
        if (segment != null) {
            requireUsable(segment);
        }
    }

    /** Whether a copy can fail, because another thread may free the memory. */
    public boolean isRevocable() {
        return segment != null && segment.isNative();
    }

    public long address() {
        assert isStable();
        return position;
    }

    /** The most that one {@link #syscall} moves. */
    public int syscallBytes() {
        return Math.min(remaining, isStable() && !mapped ? MAX_ORDINARY_BYTES : MAX_SYSCALL_BYTES);
    }

    /** Makes a non-blocking call of the shape {@code number(fd, buffer, length, a4, a5, a6)}. */
    public long syscall(int number, int fd, long a4, long a5, long a6) {
        int length = syscallBytes();
        if (array != null) {
            return Syscalls.fast(number, fd, array, (int) position, length, a4, a5, a6);
        }
        if (segment == null) {
            return Syscalls.call(number, fd, position, length, a4, a5, a6);
        }
        MemorySegment slice = segment.asSlice(position, length);
        return slice.isNative()
                ? Syscalls.call(number, fd, slice, length, a4, a5, a6)
                : Syscalls.fast(number, fd, slice, length, a4, a5, a6);
    }

    /** Copies received bytes to the start of the span. */
    public void copyFrom(long address, int length, Processors counts) {
        countCopy(length, counts);
        if (array != null) {
            Memory.copy(address, array, (int) position, length);
        } else {
            MemorySegment.copy(Memory.ALL, address, memory(), position, length);
        }
    }

    /** Copies received bytes from an array, for a span that wants no lease. */
    public void copyFrom(byte[] bytes, int offset, int length, Processors counts) {
        countCopy(length, counts);
        if (array != null) {
            System.arraycopy(bytes, offset, array, (int) position, length);
        } else {
            MemorySegment.copy(bytes, offset, memory(), JAVA_BYTE, position, length);
        }
    }

    /** Copies bytes to be sent from the start of the span. */
    public void copyTo(long address, int length, Processors counts) {
        countCopy(length, counts);
        if (array != null) {
            Memory.copy(array, (int) position, address, length);
        } else {
            MemorySegment.copy(memory(), position, Memory.ALL, address, length);
        }
    }

    /** Copies all that remains, to be sent. */
    public void copyTo(byte[] bytes, int offset, Processors counts) {
        countCopy(remaining, counts);
        if (array != null) {
            System.arraycopy(array, (int) position, bytes, offset, remaining);
        } else {
            MemorySegment.copy(memory(), JAVA_BYTE, position, bytes, offset, remaining);
        }
    }

    /** Ends a read with the bytes at the start of a pool buffer, which the span takes over. */
    public void deliver(Buffer buffer, int length, Processors counts) {
        if (wantsLease()) {
            lend(buffer, 0, length);
            return;
        }
        try {
            copyFrom(buffer.address(), length, counts);
        } finally {
            buffer.release();
        }
    }

    /** Ends a read that {@linkplain #wantsLease wants a lease}. The next one asks for a size that suits this one. */
    public void lend(Buffer buffer, int offset, int length) {
        lease = newLease(buffer, offset, length);
        if (length >= leaseBytes) {
            leaseBytes = Math.min(leaseBytes * 4, MAX_LEASE_BYTES);
        } else if (length < leaseBytes / 8) {
            leaseBytes = Math.max(leaseBytes / 4, MIN_LEASE_BYTES);
        }
    }

    /** The bytes have already left the socket, so failing here would lose them. */
    private static Lease newLease(Buffer buffer, int offset, int length) {
        while (true) {
            try {
                return new Lease(buffer, offset, length);
            } catch (OutOfMemoryError _) {
                FullHeap.pause();
            }
        }
    }

    /** Takes over the buffer of a read that wants a lease, whatever the read's result. */
    public void lendOrRelease(Buffer buffer, int result) {
        if (result > 0) {
            lend(buffer, 0, result);
        } else {
            buffer.release();
        }
    }

    public @Nullable Lease takeLease() {
        Lease taken = lease;
        lease = null;
        return taken;
    }

    private static void countCopy(int bytes, Processors counts) {
        counts.count(Counter.COPIES, 1);
        counts.count(Counter.COPIED_BYTES, bytes);
    }

    /** What {@code position} counts from, unless that is an array. */
    private MemorySegment memory() {
        return segment != null ? segment : Memory.ALL;
    }

    /**
     * Returns the address if the memory is native and can be freed only by the collector or by its owner, which is the
     * calling thread. Otherwise returns 0.
     */
    private static long stableAddress(MemorySegment memory) {
        requireUsable(memory);
        return memory.isNative() && memory.scope().getClass() != SHARED_SCOPE ? memory.address() : 0;
    }

    private static void requireUsable(MemorySegment memory) {
        if (!memory.isAccessibleBy(Thread.currentThread())) {
            throw new WrongThreadException("the buffer is confined to another thread");
        }
        if (!memory.scope().isAlive()) {
            throw new IllegalStateException("the buffer's arena is closed");
        }
    }

    /** The API cannot tell a shared arena's segment from an automatic one's, but their scopes differ in class. */
    private static Class<?> sharedScopeClass() {
        try (Arena arena = Arena.ofShared()) {
            return arena.scope().getClass();
        }
    }
}
