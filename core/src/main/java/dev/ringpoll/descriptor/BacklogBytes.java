package dev.ringpoll.descriptor;

import dev.ringpoll.spi.Processors;
import dev.ringpoll.spi.Span;
import java.lang.ref.WeakReference;
import org.jspecify.annotations.Nullable;

/**
 * The array that holds a socket's backlog. It grows as needed. Between backlogs a large one is held only weakly, so a
 * busy socket reuses it and the collector takes an idle socket's.
 */
final class BacklogBytes {
    private static final int LARGEST_KEPT_BYTES = 256;
    private static final byte[] NONE = {};

    /** Replaced by the writer with a longer copy, and by the sender in {@link #release}. */
    private volatile byte[] array = NONE;
    /** The latest large array. Accessed only by the writer. */
    private @Nullable WeakReference<byte[]> spare;

    byte[] array() {
        return array;
    }

    /** Called by the writer. Copies all of the span behind the first {@code offset} bytes. */
    void put(Span from, int offset, Processors counts) {
        byte[] target = array;
        if (offset + from.remaining() > target.length) {
            byte[] longer = atLeast(offset + from.remaining());
            System.arraycopy(target, 0, longer, 0, Math.min(offset, target.length));
            array = target = longer;
        }
        from.copyTo(target, offset, counts);
    }

    boolean isLarge() {
        return array.length > LARGEST_KEPT_BYTES;
    }

    /** Called by the sender, while no write can begin a backlog or succeed in adding to one. */
    void release() {
        array = NONE;
    }

    private byte[] atLeast(int bytes) {
        byte[] found = spare();
        if (found.length >= bytes) {
            return found;
        }
        byte[] made = new byte[Integer.highestOneBit(2 * bytes - 1)];
        if (made.length > LARGEST_KEPT_BYTES) {
            spare = new WeakReference<>(made);
        }
        return made;
    }

    private byte[] spare() {
        byte[] found = spare == null ? null : spare.get();
        return found == null ? NONE : found;
    }
}
