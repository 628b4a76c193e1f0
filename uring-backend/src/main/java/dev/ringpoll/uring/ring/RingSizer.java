package dev.ringpoll.uring.ring;

import dev.ringpoll.uring.kernel.Queues;

/** Chooses a deferred ring's size from its recent load. Changed only by the thread that holds the ring. */
public final class RingSizer {
    /** Completion slots and buffer-ring entries at the start. */
    public static final int SMALLEST_ENTRIES = 512;

    /** A poll that brings more completions than this only spreads a pass over more buffers and cache. */
    private static final int LARGEST_BATCH = 256;

    private static final int GROWTH = 4;
    private static final int QUIET_TRIMS = 3;

    private int entries = SMALLEST_ENTRIES;
    private boolean exceeded;
    private int peakCompletions;
    private int quietTrims;

    /**
     * How many completions a poll asks for: at most half of the smaller of the completion queue and the buffer ring,
     * since a poll's last system call may bring more than were still wanted.
     */
    static int batchFor(Queues queues) {
        int buffers = queues.bufferRings.isEmpty() ? Integer.MAX_VALUE : queues.bufferRings.getFirst().entries;
        return Math.min(LARGEST_BATCH, Math.min(queues.completions.entries(), buffers) / 2);
    }

    /** Called when the completion queue overflowed, or a full buffer ring ran empty. */
    void exceeded() {
        exceeded = true;
    }

    void completed(int count) {
        peakCompletions = Math.max(peakCompletions, count);
    }

    public int entries() {
        return entries;
    }

    /** Raises {@link #entries} if they were exceeded, and returns whether it did. */
    public boolean grow(int limit) {
        if (!exceeded || entries >= limit) {
            return false;
        }
        exceeded = false;
        quietTrims = 0;
        entries = Math.min(GROWTH * entries, limit);
        return true;
    }

    /** Called about once a second. Lowers {@link #entries} after some quiet seconds, and returns whether it did. */
    public boolean shrink() {
        quietTrims = peakCompletions * 2 * GROWTH <= entries ? quietTrims + 1 : 0;
        int needed = Math.max(SMALLEST_ENTRIES, GROWTH * Integer.highestOneBit(peakCompletions));
        peakCompletions = 0;
        exceeded = false;
        if (quietTrims < QUIET_TRIMS || needed >= entries) {
            return false;
        }
        entries = needed;
        return true;
    }

    /** Called when the queues were replaced, after which an overflow of the old ones no longer counts. */
    public void replaced() {
        exceeded = false;
    }
}
