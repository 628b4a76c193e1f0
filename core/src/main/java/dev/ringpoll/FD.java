package dev.ringpoll;

import static dev.ringpoll.linux.Abi.SHUT_RD;
import static dev.ringpoll.linux.Abi.SHUT_WR;

import dev.ringpoll.descriptor.FileHandle;
import dev.ringpoll.descriptor.Gather;
import dev.ringpoll.descriptor.Handle;
import dev.ringpoll.descriptor.SocketHandle;
import dev.ringpoll.pool.Lease;
import dev.ringpoll.spi.Deadline;
import dev.ringpoll.spi.Failures;
import dev.ringpoll.spi.Side;
import dev.ringpoll.spi.Span;
import dev.ringpoll.thread.StackRoom;
import java.io.Flushable;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketOption;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A socket, pipe or file whose calls block. It behaves the same on every backend and from any thread.
 *
 * <ul>
 *   <li>One reader and one writer proceed at once. Further ones queue, and two writes never interleave.
 *   <li>A deadline that has passed fails a call with {@link java.net.SocketTimeoutException}, and an interrupt with
 *       {@link java.io.InterruptedIOException}, keeping the interrupt status. Neither loses a byte, a datagram or a
 *       connection, and the FD stays usable. A call on a file that cannot be polled, such as a regular one, runs to its
 *       end once it has started.
 *   <li>When a call returns or throws, its buffer is the caller's again.
 *   <li>A call that this kind of descriptor does not have throws {@link UnsupportedOperationException}.
 *   <li>An FD that nothing refers to is closed after a garbage collection.
 * </ul>
 */
public final class FD implements ByteChannel, Flushable {
    /**
     * A gathering write up to this size is cheaper to copy into one array than to pass as an I/O vector, unless copying
     * it may wait for a disk.
     */
    private static final int JOINED_BYTES = 16 << 10;

    /** Every use is followed by a reachability fence, or the cleaner could close the handle under the call. */
    private final Handle handle;

    @FunctionalInterface
    private interface Call<H, T extends @Nullable Object> {
        T on(H handle) throws IOException;
    }

    @FunctionalInterface
    private interface Action<H> {
        void on(H handle) throws IOException;
    }

    FD(Handle handle) {
        this.handle = handle;
        handle.closeWhenUnreachable(this);
    }

    /** How many bytes the kernel had taken when a write threw {@code failure}. */
    public static long bytesWritten(IOException failure) {
        return Failures.bytesWritten(failure);
    }

    /**
     * With {@linkplain IoRuntime.Builder#writeBehind write-behind}: how many bytes that earlier writes had accepted
     * will not reach the peer, when a call threw {@code failure}. They are the last ones written. If the connection was
     * reset, they include those that the peer had not acknowledged.
     */
    public static long bytesUnsent(IOException failure) {
        return Failures.bytesUnsent(failure);
    }

    public int read(byte[] bytes) throws IOException {
        return read(bytes, 0, bytes.length);
    }

    /**
     * Waits for at least one byte. A reset is an error and never the end of the stream.
     *
     * @return the count, which is 0 only if {@code length} is; -1 at the end of the stream
     */
    public int read(byte[] bytes, int offset, int length) throws IOException {
        Objects.checkFromIndexSize(offset, length, bytes.length);
        Side side = handle.beginIn("read");
        try {
            return handle.read(side.span().set(bytes, offset, length));
        } finally {
            end(side);
        }
    }

    @Override
    public int read(ByteBuffer buffer) throws IOException {
        requireWritable(buffer.isReadOnly());
        Side side = handle.beginIn("read");
        try {
            return advance(buffer, handle.read(side.span().set(buffer)));
        } finally {
            end(side);
        }
    }

    public int read(MemorySegment segment) throws IOException {
        requireWritable(segment.isReadOnly());
        Side side = handle.beginIn("read");
        try {
            return handle.read(side.span().set(segment));
        } finally {
            end(side);
            Reference.reachabilityFence(segment);
        }
    }

    /**
     * Like {@code read}, but leaves the bytes where they arrived, and needs no buffer of the caller's while it waits.
     * The caller closes the lease.
     *
     * @return at least one byte; null at the end of the stream
     */
    public @Nullable Lease readLease() throws IOException {
        Side side = handle.beginIn("read");
        try {
            handle.read(side.span().setLease());
            return side.span().takeLease();
        } finally {
            end(side);
        }
    }

    public int write(byte[] bytes) throws IOException {
        return write(bytes, 0, bytes.length);
    }

    /**
     * Returns {@code length} once the kernel, or with write-behind the runtime, has every byte. If it fails midway, see
     * {@link #bytesWritten}.
     */
    public int write(byte[] bytes, int offset, int length) throws IOException {
        Objects.checkFromIndexSize(offset, length, bytes.length);
        Side side = handle.beginOut("write");
        try {
            handle.write(side.span().set(bytes, offset, length));
            return length;
        } finally {
            end(side);
        }
    }

    /** Writes all that remains. The position moves past what was sent, also if the write fails midway. */
    @Override
    public int write(ByteBuffer buffer) throws IOException {
        Side side = handle.beginOut("write");
        try {
            handle.write(side.span().set(buffer));
            return advance(buffer, buffer.remaining());
        } catch (IOException e) {
            advance(buffer, (int) bytesWritten(e));
            throw e;
        } finally {
            end(side);
        }
    }

    /** Writes a segment of less than 2 GiB. */
    public int write(MemorySegment segment) throws IOException {
        int length = requireIntSize(segment);
        Side side = handle.beginOut("write");
        try {
            handle.write(side.span().set(segment));
            return length;
        } finally {
            end(side);
            Reference.reachabilityFence(segment);
        }
    }

    /** Writes a lease's bytes without copying them. The lease stays open. */
    public int write(Lease lease) throws IOException {
        return lease.withAddress(this, FD::writeNative);
    }

    /** Writes all that remains of each buffer, as one write. What the kernel has room for takes one system call. */
    public long write(ByteBuffer[] buffers) throws IOException {
        long total = 0;
        boolean mapped = false;
        for (ByteBuffer buffer : buffers) {
            total += buffer.remaining();
            mapped |= buffer.isDirect() && MemorySegment.ofBuffer(buffer).isMapped();
        }
        Side side = handle.beginOut("write");
        try {
            if (total <= JOINED_BYTES && !mapped) {
                handle.write(side.span().set(join(buffers, (int) total), 0, (int) total));
            } else {
                handle.write(new Gather(buffers));
            }
            advance(buffers, total);
            return total;
        } catch (IOException e) {
            advance(buffers, bytesWritten(e));
            throw e;
        } finally {
            end(side);
        }
    }

    /** Waits, within the write deadline, until the kernel has every byte. Only write-behind leaves any to wait for. */
    @Override
    public void flush() throws IOException {
        run(Handle.class, "flush", Handle::flush);
    }

    /**
     * Reads a file at a position, leaving its own position alone. Any number of these calls proceed at once.
     *
     * @return the count, which is short only at the end of the file; -1 if the position is at or past the end
     */
    public int readAt(byte[] bytes, int offset, int length, long position) throws IOException {
        Objects.checkFromIndexSize(offset, length, bytes.length);
        return readAt(new Span().set(bytes, offset, length), position, bytes);
    }

    public int readAt(ByteBuffer buffer, long position) throws IOException {
        requireWritable(buffer.isReadOnly());
        return advance(buffer, readAt(new Span().set(buffer), position, buffer));
    }

    public int readAt(MemorySegment segment, long position) throws IOException {
        requireWritable(segment.isReadOnly());
        return readAt(new Span().set(segment), position, segment);
    }

    /** Writes every byte to a file at a position, leaving its own position alone. */
    public int writeAt(byte[] bytes, int offset, int length, long position) throws IOException {
        Objects.checkFromIndexSize(offset, length, bytes.length);
        return writeAt(new Span().set(bytes, offset, length), position, bytes);
    }

    public int writeAt(ByteBuffer buffer, long position) throws IOException {
        try {
            return advance(buffer, writeAt(new Span().set(buffer), position, buffer));
        } catch (IOException e) {
            advance(buffer, (int) bytesWritten(e));
            throw e;
        }
    }

    public int writeAt(MemorySegment segment, long position) throws IOException {
        requireIntSize(segment);
        return writeAt(new Span().set(segment), position, segment);
    }

    /** A file's size in bytes. It is 0 for a named pipe, a terminal and most files in /proc. */
    public long size() throws IOException {
        return call(FileHandle.class, "size", FileHandle::size);
    }

    /** Waits until a file's data and metadata are on its device. For a directory, those are its names. */
    public void sync() throws IOException {
        run(FileHandle.class, "sync", FileHandle::sync);
    }

    /** Waits for a connection to this listener. The read deadline applies. */
    public FD accept() throws IOException {
        return new FD(call(SocketHandle.class, "accept", SocketHandle::accept));
    }

    /** Sends all that remains of the buffer as one datagram. */
    public void send(ByteBuffer buffer, InetSocketAddress target) throws IOException {
        run(SocketHandle.class, "send", socket -> socket.send(buffer, target));
    }

    /** Waits for a datagram and returns its sender. What does not fit in the buffer is discarded. */
    public InetSocketAddress receive(ByteBuffer buffer) throws IOException {
        requireWritable(buffer.isReadOnly());
        return call(SocketHandle.class, "receive", socket -> socket.receive(buffer));
    }

    /** Sets both deadlines, also for calls that are already blocked. Null clears them. */
    public void setDeadline(@Nullable Instant deadline) throws IOException {
        setReadDeadline(deadline);
        setWriteDeadline(deadline);
    }

    public void setReadDeadline(@Nullable Instant deadline) throws IOException {
        setDeadline(handle.in(), Deadline.toEpochNanos(deadline));
    }

    public void setWriteDeadline(@Nullable Instant deadline) throws IOException {
        setDeadline(handle.out(), Deadline.toEpochNanos(deadline));
    }

    /** From now on reads, a blocked one included, find the end of the stream. */
    public void shutdownInput() throws IOException {
        run(SocketHandle.class, "shutdownInput", socket -> socket.shutdown(SHUT_RD));
    }

    /** Sends the end of the stream after what was written. Later writes fail. */
    public void shutdownOutput() throws IOException {
        run(SocketHandle.class, "shutdownOutput", socket -> socket.shutdown(SHUT_WR));
    }

    /** How many bytes of a stream have arrived and were not read. Bytes on their way through a ring may be missed. */
    public int available() throws IOException {
        return call(Handle.class, "available", Handle::available);
    }

    public SocketAddress localAddress() throws IOException {
        return call(SocketHandle.class, "localAddress", SocketHandle::localAddress);
    }

    public SocketAddress remoteAddress() throws IOException {
        return call(SocketHandle.class, "remoteAddress", SocketHandle::remoteAddress);
    }

    /** Sets one of {@link java.net.StandardSocketOptions}, multicast apart, or of {@code jdk.net}'s TCP options. */
    public <T> void setOption(SocketOption<T> option, T value) throws IOException {
        run(SocketHandle.class, "setOption", socket -> socket.setOption(option, value));
    }

    public <T> T getOption(SocketOption<T> option) throws IOException {
        return call(SocketHandle.class, "getOption", socket -> socket.getOption(option));
    }

    @Override
    public boolean isOpen() {
        try {
            return handle.isOpen();
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    /** Fails blocked calls with {@code ClosedChannelException}, and returns once the descriptor is released. */
    @Override
    public void close() throws IOException {
        run(Handle.class, "close", Handle::close);
    }

    @Override
    public String toString() {
        return handle.toString();
    }

    private int writeNative(long address, int length) throws IOException {
        Side side = handle.beginOut("write");
        try {
            handle.write(side.span().set(address, length));
            return length;
        } finally {
            end(side);
        }
    }

    private int readAt(Span into, long position, Object memory) throws IOException {
        try {
            return as(FileHandle.class, "readAt").readAt(into, position);
        } finally {
            Reference.reachabilityFence(memory);
            Reference.reachabilityFence(this);
        }
    }

    private int writeAt(Span from, long position, Object memory) throws IOException {
        try {
            return as(FileHandle.class, "writeAt").writeAt(from, position);
        } finally {
            Reference.reachabilityFence(memory);
            Reference.reachabilityFence(this);
        }
    }

    private void setDeadline(Side side, long epochNanos) throws IOException {
        try {
            StackRoom.require();
            handle.requireOpen("set deadline");
            side.setDeadline(epochNanos);
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    @SuppressWarnings("ReachabilityFenceUsage") // Every call of this method is in a finally block.
    private void end(Side side) {
        side.end();
        Reference.reachabilityFence(this);
    }

    private <H extends Handle> void run(Class<H> kind, String operation, Action<H> action) throws IOException {
        this.<H, @Nullable Void>call(kind, operation, known -> {
            action.on(known);
            return null;
        });
    }

    private <H extends Handle, T extends @Nullable Object> T call(Class<H> kind, String operation, Call<H, T> call)
            throws IOException {
        try {
            return call.on(as(kind, operation));
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    private <H extends Handle> H as(Class<H> kind, String operation) {
        if (!kind.isInstance(handle)) {
            throw handle.unsupported(operation);
        }
        return kind.cast(handle);
    }

    private static byte[] join(ByteBuffer[] buffers, int total) {
        byte[] joined = new byte[total];
        int filled = 0;
        for (ByteBuffer buffer : buffers) {
            buffer.get(buffer.position(), joined, filled, buffer.remaining());
            filled += buffer.remaining();
        }
        return joined;
    }

    private static int advance(ByteBuffer buffer, int count) {
        buffer.position(buffer.position() + Math.max(count, 0));
        return count;
    }

    private static void advance(ByteBuffer[] buffers, long count) {
        long left = count;
        for (ByteBuffer buffer : buffers) {
            left -= advance(buffer, (int) Math.min(left, buffer.remaining()));
        }
    }

    private static void requireWritable(boolean readOnly) {
        if (readOnly) {
            throw new IllegalArgumentException("cannot read into a read-only buffer");
        }
    }

    private static int requireIntSize(MemorySegment segment) {
        if (segment.byteSize() > Integer.MAX_VALUE) {
            throw new IllegalArgumentException("one write takes less than 2 GiB: write the segment in slices");
        }
        return (int) segment.byteSize();
    }
}
