package dev.ringpoll;

import static dev.ringpoll.linux.Abi.SHUT_RD;
import static dev.ringpoll.linux.Abi.SHUT_WR;

import dev.ringpoll.pool.Lease;
import dev.ringpoll.spi.Failures;
import dev.ringpoll.spi.Side;
import dev.ringpoll.spi.Span;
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
 *       connection, and the FD stays usable. A call on a regular file that has started runs to its end.
 *   <li>When a call returns or throws, its buffer is the caller's again.
 *   <li>A call that this kind of descriptor does not have throws {@link UnsupportedOperationException}.
 * </ul>
 */
public final class FD implements ByteChannel {
    private static final int GATHER_BYTES = 16 << 10;

    final Handle handle;

    FD(Handle handle) {
        this.handle = handle;
    }

    /** How many bytes the kernel had taken when a write threw {@code failure}. */
    public static long bytesWritten(IOException failure) {
        return Failures.bytesWritten(failure);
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
            side.end();
        }
    }

    @Override
    public int read(ByteBuffer buffer) throws IOException {
        requireWritable(buffer.isReadOnly());
        Side side = handle.beginIn("read");
        try {
            return advance(buffer, handle.read(side.span().set(buffer)));
        } finally {
            side.end();
        }
    }

    public int read(MemorySegment segment) throws IOException {
        requireWritable(segment.isReadOnly());
        Side side = handle.beginIn("read");
        try {
            return handle.read(side.span().set(segment));
        } finally {
            side.end();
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
            side.end();
        }
    }

    public int write(byte[] bytes) throws IOException {
        return write(bytes, 0, bytes.length);
    }

    /** Returns {@code length} once the kernel has every byte. If it fails midway, see {@link #bytesWritten}. */
    public int write(byte[] bytes, int offset, int length) throws IOException {
        Objects.checkFromIndexSize(offset, length, bytes.length);
        Side side = handle.beginOut("write");
        try {
            handle.write(side.span().set(bytes, offset, length));
            return length;
        } finally {
            side.end();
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
            side.end();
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
            side.end();
            Reference.reachabilityFence(segment);
        }
    }

    /** Writes a lease's bytes without copying them. The lease stays open. */
    public int write(Lease lease) throws IOException {
        return lease.withAddress(handle, FD::writeNative);
    }

    /** Writes all that remains of each buffer, as one write. Small buffers are joined, to share a system call. */
    public long write(ByteBuffer[] buffers) throws IOException {
        long total = 0;
        for (ByteBuffer buffer : buffers) {
            total += buffer.remaining();
        }
        Side side = handle.beginOut("write");
        try {
            writeJoined(buffers, new byte[(int) Math.min(total, GATHER_BYTES)], side.span());
            advance(buffers, total);
            return total;
        } catch (IOException e) {
            advance(buffers, bytesWritten(e));
            throw e;
        } finally {
            side.end();
        }
    }

    /**
     * Reads a file at a position, leaving its own position alone. Any number of these calls proceed at once.
     *
     * @return the count, which is short only at the end of the file; -1 if the position is at or past the end
     */
    public int readAt(byte[] bytes, int offset, int length, long position) throws IOException {
        Objects.checkFromIndexSize(offset, length, bytes.length);
        return file("readAt").readAt(new Span().set(bytes, offset, length), position);
    }

    public int readAt(ByteBuffer buffer, long position) throws IOException {
        requireWritable(buffer.isReadOnly());
        return advance(buffer, file("readAt").readAt(new Span().set(buffer), position));
    }

    public int readAt(MemorySegment segment, long position) throws IOException {
        requireWritable(segment.isReadOnly());
        try {
            return file("readAt").readAt(new Span().set(segment), position);
        } finally {
            Reference.reachabilityFence(segment);
        }
    }

    /** Writes every byte to a file at a position, leaving its own position alone. */
    public int writeAt(byte[] bytes, int offset, int length, long position) throws IOException {
        Objects.checkFromIndexSize(offset, length, bytes.length);
        return file("writeAt").writeAt(new Span().set(bytes, offset, length), position);
    }

    public int writeAt(ByteBuffer buffer, long position) throws IOException {
        try {
            return advance(buffer, file("writeAt").writeAt(new Span().set(buffer), position));
        } catch (IOException e) {
            advance(buffer, (int) bytesWritten(e));
            throw e;
        }
    }

    public int writeAt(MemorySegment segment, long position) throws IOException {
        requireIntSize(segment);
        try {
            return file("writeAt").writeAt(new Span().set(segment), position);
        } finally {
            Reference.reachabilityFence(segment);
        }
    }

    /** Waits until a file's data and metadata are on its device. */
    public void sync() throws IOException {
        file("sync").sync();
    }

    /** Waits for a connection to this listener. The read deadline applies. */
    public FD accept() throws IOException {
        return new FD(socket("accept").accept());
    }

    /** Sends all that remains of the buffer as one datagram. */
    public void send(ByteBuffer buffer, InetSocketAddress target) throws IOException {
        socket("send").send(buffer, target);
    }

    /** Waits for a datagram and returns its sender. What does not fit in the buffer is discarded. */
    public InetSocketAddress receive(ByteBuffer buffer) throws IOException {
        requireWritable(buffer.isReadOnly());
        return socket("receive").receive(buffer);
    }

    /** Sets both deadlines, also for calls that are already blocked. Null clears them. */
    public void setDeadline(@Nullable Instant deadline) throws IOException {
        setReadDeadline(deadline);
        setWriteDeadline(deadline);
    }

    public void setReadDeadline(@Nullable Instant deadline) throws IOException {
        handle.requireOpen("set deadline");
        handle.in.setDeadline(deadline);
    }

    public void setWriteDeadline(@Nullable Instant deadline) throws IOException {
        handle.requireOpen("set deadline");
        handle.out.setDeadline(deadline);
    }

    /** From now on reads, a blocked one included, find the end of the stream. */
    public void shutdownInput() throws IOException {
        socket("shutdownInput").shutdown(SHUT_RD);
    }

    /** Sends the end of the stream after what was written. Later writes fail. */
    public void shutdownOutput() throws IOException {
        socket("shutdownOutput").shutdown(SHUT_WR);
    }

    /** How many bytes of a stream have arrived and were not read. Bytes on their way through a ring may be missed. */
    public int available() throws IOException {
        return handle.available();
    }

    public SocketAddress localAddress() throws IOException {
        return socket("localAddress").localAddress();
    }

    public SocketAddress remoteAddress() throws IOException {
        return socket("remoteAddress").remoteAddress();
    }

    /** Sets one of {@link java.net.StandardSocketOptions}, multicast apart, or of {@code jdk.net}'s TCP options. */
    public <T> void setOption(SocketOption<T> option, T value) throws IOException {
        socket("setOption").setOption(option, value);
    }

    public <T> T getOption(SocketOption<T> option) throws IOException {
        return socket("getOption").getOption(option);
    }

    @Override
    public boolean isOpen() {
        return handle.isOpen();
    }

    /** Fails blocked calls with {@code ClosedChannelException}, and returns once the descriptor is released. */
    @Override
    public void close() throws IOException {
        handle.close();
    }

    @Override
    public String toString() {
        return handle.descriptor.toString();
    }

    private static int writeNative(Handle handle, long address, int length) throws IOException {
        Side side = handle.beginOut("write");
        try {
            handle.write(side.span().set(address, length));
            return length;
        } finally {
            side.end();
        }
    }

    private void writeJoined(ByteBuffer[] buffers, byte[] joined, Span span) throws IOException {
        int filled = 0;
        for (ByteBuffer buffer : buffers) {
            int length = buffer.remaining();
            if (length > joined.length - filled) {
                handle.write(span.set(joined, 0, filled));
                filled = 0;
            }
            if (length > joined.length) {
                handle.write(span.set(buffer));
            } else {
                buffer.get(buffer.position(), joined, filled, length);
                filled += length;
            }
        }
        handle.write(span.set(joined, 0, filled));
    }

    private RegularFile file(String operation) {
        if (handle instanceof RegularFile file) {
            return file;
        }
        throw handle.unsupported(operation);
    }

    private SocketHandle socket(String operation) {
        if (handle instanceof SocketHandle socket) {
            return socket;
        }
        throw handle.unsupported(operation);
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
