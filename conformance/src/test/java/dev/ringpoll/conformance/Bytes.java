package dev.ringpoll.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringpoll.pool.Lease;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.util.Arrays;
import java.util.SplittableRandom;

/** An endless stream in which each byte depends on its position, so loss, repeats and reordering all show. */
final class Bytes {
    /** Prime, so that no buffer size is a multiple of it. */
    private static final int PERIOD = 1_000_003;

    private static final byte[] CYCLE = new byte[PERIOD];

    static {
        new SplittableRandom(1).nextBytes(CYCLE);
    }

    private Bytes() {}

    static byte[] at(long position, int length) {
        byte[] bytes = new byte[length];
        for (int done = 0; done < length; ) {
            int from = (int) ((position + done) % PERIOD);
            int run = Math.min(length - done, PERIOD - from);
            System.arraycopy(CYCLE, from, bytes, done, run);
            done += run;
        }
        return bytes;
    }

    static byte[] filled(int length, int value) {
        byte[] bytes = new byte[length];
        Arrays.fill(bytes, (byte) value);
        return bytes;
    }

    static void check(long position, byte[] actual, int length) {
        int wrong = Arrays.mismatch(actual, 0, length, at(position, length), 0, length);
        if (wrong >= 0) {
            throw new AssertionError("wrong byte at stream position " + (position + wrong));
        }
    }

    static void check(long position, byte[] actual) {
        check(position, actual, actual.length);
    }

    static void send(WritableByteChannel to, long position, long length) throws IOException {
        for (long done = 0; done < length; done += 65_521) {
            ByteBuffer piece = ByteBuffer.wrap(at(position + done, (int) Math.min(65_521, length - done)));
            while (piece.hasRemaining()) {
                to.write(piece);
            }
        }
    }

    /** Reads and checks exactly {@code length} bytes. */
    static void expect(ReadableByteChannel from, long position, long length) throws IOException {
        assertThat(checkUpTo(from, position, length))
                .as("bytes before the end of stream")
                .isEqualTo(length);
    }

    /** Reads and checks up to the end of the stream, and returns the count. */
    static long drain(ReadableByteChannel from, long position) throws IOException {
        return checkUpTo(from, position, Long.MAX_VALUE);
    }

    static byte[] take(ReadableByteChannel from, int length) throws IOException {
        ByteBuffer buffer = ByteBuffer.allocate(length);
        while (buffer.hasRemaining()) {
            if (from.read(buffer) < 0) {
                throw new EOFException("after " + buffer.position() + " of " + length + " bytes");
            }
        }
        return buffer.array();
    }

    static byte[] of(Lease lease) {
        byte[] bytes = new byte[lease.length()];
        lease.copyTo(0, bytes, 0, bytes.length);
        return bytes;
    }

    private static long checkUpTo(ReadableByteChannel from, long position, long limit) throws IOException {
        byte[] buffer = new byte[(int) Math.min(limit, 32_749)];
        long done = 0;
        while (done < limit) {
            int count = from.read(ByteBuffer.wrap(buffer, 0, (int) Math.min(buffer.length, limit - done)));
            if (count < 0) {
                break;
            }
            if (count == 0) {
                throw new AssertionError("a blocking read returned 0 at " + (position + done));
            }
            check(position + done, buffer, count);
            done += count;
        }
        return done;
    }
}
