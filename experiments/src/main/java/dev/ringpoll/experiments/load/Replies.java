package dev.ringpoll.experiments.load;

import java.lang.foreign.MemorySegment;

/**
 * The protocol of a server with {@code --reply}. A connection first sends a group number of four bytes, which is echoed.
 * After that each request is answered on every connection of its group. A reply starts with the request's bytes, cut to
 * the reply's length, and byte {@code i} after them is {@code i % 251}.
 */
public final class Replies {
    public static final int GREETING_BYTES = Integer.BYTES;

    private static final int FILLER_PERIOD = 251;

    private final int payloadBytes;
    private final int replyBytes;
    private final BytePattern requests;
    private final MemorySegment filler;

    Replies(LoadSpec spec, BytePattern requests) {
        this.payloadBytes = spec.payloadBytes();
        this.replyBytes = spec.replyBytes();
        this.requests = requests;
        this.filler = MemorySegment.ofArray(blank(replyBytes));
    }

    /** A reply before the request is copied over its start. */
    public static byte[] blank(int length) {
        byte[] reply = new byte[length];
        for (int i = 0; i < length; i++) {
            reply[i] = (byte) (i % FILLER_PERIOD);
        }
        return reply;
    }

    /** Where one of a reply's writes starts, and so the one before it ends. */
    public static int startOfWrite(int index, int writes, int replyBytes) {
        return (int) ((long) replyBytes * index / writes);
    }

    /**
     * The index of the first wrong byte of {@code actual} from {@code from} to {@code to}, or -1.
     *
     * @param origin where the requests start in the pattern
     * @param position how many bytes of replies came before these
     */
    long mismatch(long origin, long position, MemorySegment actual, int from, int to) {
        int echoedBytes = Math.min(payloadBytes, replyBytes);
        for (int at = from; at < to; ) {
            long request = (position + at - from) / replyBytes;
            int offset = (int) ((position + at - from) % replyBytes);
            boolean echoed = offset < echoedBytes;
            int length = Math.min(to - at, (echoed ? echoedBytes : replyBytes) - offset);
            long wrong = echoed
                    ? requests.mismatch(origin + request * payloadBytes + offset, actual, at, length)
                    : MemorySegment.mismatch(filler, offset, (long) offset + length, actual, at, (long) at + length);
            if (wrong >= 0) {
                return at + wrong;
            }
            at += length;
        }
        return -1;
    }
}
