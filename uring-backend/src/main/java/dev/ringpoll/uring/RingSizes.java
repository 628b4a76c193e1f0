package dev.ringpoll.uring;

import static dev.ringpoll.uring.UringAbi.IO_URING_BUF;
import static dev.ringpoll.uring.UringAbi.IO_URING_CQE;
import static dev.ringpoll.uring.UringAbi.IO_URING_SQE;

/**
 * The sizes of one ring.
 *
 * @param sqEntries submission entries
 * @param cqEntries completion entries
 * @param poolBuffers the most receive buffers of one size
 * @param bufferBytes the size of the largest
 * @param lockedBytes about how much of {@code RLIMIT_MEMLOCK} the ring takes
 */
public record RingSizes(int sqEntries, int cqEntries, int poolBuffers, int bufferBytes, long lockedBytes) {
    private static final int DEFAULT_SQ_ENTRIES = 256;
    private static final int DEFAULT_ENTRIES = 16_384;
    private static final int FEWEST_DEFAULT_ENTRIES = 256;
    private static final int DEFAULT_BUFFER_BYTES = 16 << 10;
    private static final int DEFAULT_REGISTERED_BUFFER_BYTES = 4 << 10;
    private static final long USUAL_LOCKED_LIMIT_BYTES = 8 << 20;
    private static final int PAGE_BYTES = 4096;

    /**
     * Fills in the sizes that were not set. The locked-memory limit is shared by all of a user's processes, so the
     * defaults shrink until all rings fit in a quarter of it, and registered buffers in a half.
     */
    static RingSizes resolve(Settings given, int processors, long lockedLimitBytes) {
        long shareBytes = Math.min(lockedLimitBytes, USUAL_LOCKED_LIMIT_BYTES) / processors;
        int bufferRings = given.hasSmallBuffers() ? 2 : 1;
        long entryBytes = IO_URING_CQE.byteSize() + bufferRings * IO_URING_BUF.byteSize();
        int entries =
                Math.clamp(Long.highestOneBit(shareBytes / 4 / entryBytes), FEWEST_DEFAULT_ENTRIES, DEFAULT_ENTRIES);
        boolean registered = given.buffers() == BufferPolicy.REGISTERED;

        int cq = or(given.cqEntries(), Math.max(entries, given.sqEntries()));
        int sq = or(given.sqEntries(), Math.min(DEFAULT_SQ_ENTRIES, cq));
        int bufferBytes = or(given.bufferBytes(), registered ? DEFAULT_REGISTERED_BUFFER_BYTES : DEFAULT_BUFFER_BYTES);
        int buffers = or(
                given.poolBuffers(),
                registered
                        ? Math.clamp(Long.highestOneBit(shareBytes / 2 / bufferBytes), 1, DEFAULT_ENTRIES)
                        : entries);

        long poolLockedBytes = switch (given.buffers()) {
            case READINESS, CALLER -> 0;
            case REGISTERED -> pages((long) buffers * bufferBytes);
            case PROVIDED, MULTISHOT, ADAPTIVE -> bufferRings * pages(buffers * IO_URING_BUF.byteSize());
        };
        long queueBytes = pages(sq * IO_URING_SQE.byteSize())
                + pages(cq * IO_URING_CQE.byteSize() + (long) sq * Integer.BYTES)
                + PAGE_BYTES;
        return new RingSizes(sq, cq, buffers, bufferBytes, queueBytes + poolLockedBytes);
    }

    private static int or(int given, int fallback) {
        return given == Settings.UNSET ? fallback : given;
    }

    private static long pages(long bytes) {
        return Math.ceilDiv(bytes, PAGE_BYTES) * PAGE_BYTES;
    }
}
