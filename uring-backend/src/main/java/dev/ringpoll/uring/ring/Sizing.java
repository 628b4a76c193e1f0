package dev.ringpoll.uring.ring;

import static dev.ringpoll.uring.kernel.UringAbi.IO_URING_BUF;
import static dev.ringpoll.uring.kernel.UringAbi.IO_URING_CQE;
import static dev.ringpoll.uring.kernel.UringAbi.IO_URING_SQE;

import dev.ringpoll.uring.BufferPolicy;
import dev.ringpoll.uring.RingMode;
import dev.ringpoll.uring.RingSizes;

/** Works out the sizes of rings from the settings and the limit on locked memory. */
public final class Sizing {
    private static final int DEFAULT_SQ_ENTRIES = 256;
    private static final int DEFAULT_ENTRIES = 16_384;
    private static final int DEFAULT_BUFFER_BYTES = 16 << 10;
    private static final int LARGEST_REGISTERED_BYTES = 256 << 10;
    private static final long MAX_LOCKED_BYTES = 128 << 20;
    private static final long USUAL_LOCKED_LIMIT_BYTES = 8 << 20;
    private static final int FIXED_REGISTERED_BYTES = 4 << 10;
    /** The heads, tails and flags of both queues, which the kernel puts before the completions. It is an upper bound. */
    private static final int HEADER_BYTES = 512;

    private Sizing() {}

    /**
     * Fills in the sizes that were not set. The locked-memory limit is shared by all of a user's processes, so the
     * defaults shrink until all rings fit in a quarter of it, or until they take no fewer pages, and registered buffers
     * get a half.
     */
    public static RingSizes resolve(Settings given, int processors, long lockedLimitBytes, int pageBytes) {
        long shareBytes = Math.min(lockedLimitBytes, MAX_LOCKED_BYTES) / processors;
        RingSizes queues = ofQueues(given, DEFAULT_ENTRIES, pageBytes);
        for (int entries = DEFAULT_ENTRIES / 2; queues.lockedBytes() > shareBytes / 4; entries /= 2) {
            RingSizes smaller = ofQueues(given, entries, pageBytes);
            if (smaller.lockedBytes() == queues.lockedBytes()) {
                break;
            }
            queues = smaller;
        }
        if (given.buffers() != BufferPolicy.REGISTERED) {
            return queues;
        }
        boolean grows = given.growsRegisteredPool();
        long poolBytes = (grows ? shareBytes : Math.min(shareBytes, USUAL_LOCKED_LIMIT_BYTES / processors)) / 2;
        int bufferBytes = grows
                ? Math.clamp(Long.highestOneBit(poolBytes / 8), pageBytes, LARGEST_REGISTERED_BYTES)
                : or(given.bufferBytes(), FIXED_REGISTERED_BYTES);
        int buffers =
                or(given.poolBuffers(), Math.clamp(Long.highestOneBit(poolBytes / bufferBytes), 1, DEFAULT_ENTRIES));
        long lockedBytes = queues.lockedBytes() + wholePages((long) buffers * bufferBytes, pageBytes);
        return new RingSizes(queues.sqEntries(), queues.cqEntries(), buffers, bufferBytes, lockedBytes);
    }

    /** The sizes that follow from this many completion slots, and what all of a processor's rings then lock. */
    private static RingSizes ofQueues(Settings given, int entries, int pageBytes) {
        int cq = or(given.cqEntries(), Math.max(entries, given.sqEntries()));
        int sq = or(given.sqEntries(), Math.min(Math.min(DEFAULT_SQ_ENTRIES, entries / 2), cq));
        int buffers = or(given.poolBuffers(), entries);
        int bufferBytes = or(given.bufferBytes(), DEFAULT_BUFFER_BYTES);
        RingSizes main = new RingSizes(sq, cq, buffers, bufferBytes, 0);
        long lockedBytes = queueBytes(main, given.bufferGroups(), pageBytes);
        if (given.ring() == RingMode.DEFERRED) {
            lockedBytes += queueBytes(ofReserve(main), given.bufferGroups(), pageBytes)
                    + queueBytes(ofFileRing(main), 0, pageBytes);
        }
        return new RingSizes(sq, cq, buffers, bufferBytes, lockedBytes);
    }

    public static long poolBytes(RingSizes sizes) {
        return (long) sizes.poolBuffers() * sizes.bufferBytes();
    }

    /** Treats the sizes as limits, and lowers each one that the user did not set to {@code entries}. */
    public static RingSizes withEntries(RingSizes sizes, Settings given, int entries) {
        int cq = or(given.cqEntries(), Math.clamp(entries, sizes.sqEntries(), sizes.cqEntries()));
        return new RingSizes(
                sizes.sqEntries(),
                cq,
                or(given.poolBuffers(), Math.min(entries, sizes.poolBuffers())),
                sizes.bufferBytes(),
                0);
    }

    /** Beyond this {@link #withEntries} changes nothing. */
    public static int maxEntries(RingSizes sizes, Settings given) {
        return Math.max(
                given.cqEntries() == Settings.UNSET ? sizes.cqEntries() : 0,
                given.poolBuffers() == Settings.UNSET && given.bufferGroups() > 0 ? sizes.poolBuffers() : 0);
    }

    public static RingSizes ofReserve(RingSizes sizes) {
        return atMost(sizes, 64, 128);
    }

    public static RingSizes ofFileRing(RingSizes sizes) {
        return atMost(sizes, 64, 256);
    }

    private static RingSizes atMost(RingSizes sizes, int submissions, int entries) {
        return new RingSizes(
                Math.min(sizes.sqEntries(), submissions),
                Math.min(sizes.cqEntries(), entries),
                Math.min(sizes.poolBuffers(), entries),
                sizes.bufferBytes(),
                0);
    }

    private static long queueBytes(RingSizes sizes, int bufferGroups, int pageBytes) {
        long ringsBytes =
                HEADER_BYTES + sizes.cqEntries() * IO_URING_CQE.byteSize() + (long) sizes.sqEntries() * Integer.BYTES;
        // The kernel may allocate, and count, a power of two of pages for the rings. The other sizes already are such.
        return wholePages(Long.highestOneBit(2 * ringsBytes - 1), pageBytes)
                + wholePages(sizes.sqEntries() * IO_URING_SQE.byteSize(), pageBytes)
                + bufferGroups * wholePages(sizes.poolBuffers() * IO_URING_BUF.byteSize(), pageBytes);
    }

    private static int or(int given, int fallback) {
        return given == Settings.UNSET ? fallback : given;
    }

    private static long wholePages(long bytes, int pageBytes) {
        return Math.ceilDiv(bytes, pageBytes) * pageBytes;
    }
}
