package dev.ringpoll.descriptor;

import dev.ringpoll.spi.Descriptor;
import dev.ringpoll.spi.Span;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** What remains to be written of several buffers, in order. Only the writing thread touches it. */
public final class Gather {
    private final Span[] parts;
    /** The index of the first part that has bytes left. */
    private int next;

    private long remaining;

    Gather(Span only) {
        this(new Span[] {only});
    }

    /** The caller keeps the buffers reachable, and moves their positions. */
    public Gather(ByteBuffer[] buffers) {
        this(Arrays.stream(buffers)
                .filter(ByteBuffer::hasRemaining)
                .map(buffer -> new Span().set(buffer))
                .toArray(Span[]::new));
    }

    private Gather(Span[] parts) {
        this.parts = parts;
        for (Span part : parts) {
            remaining += part.remaining();
        }
    }

    long remaining() {
        return remaining;
    }

    Span first() {
        return part(0);
    }

    /** Counting from the first that has bytes left. */
    Span part(int index) {
        return parts[next + index];
    }

    /** How many parts hold the next {@code bytes} bytes. The last may hold more. */
    int partsCovering(int bytes) {
        int count = 0;
        for (long covered = 0; covered < bytes; count++) {
            covered += part(count).remaining();
        }
        return count;
    }

    /** As {@link Span#faultIn}, for at most {@code maxBytes}. */
    int faultIn(int maxBytes, Descriptor target) {
        int result = 0;
        for (int i = next, left = maxBytes; i < parts.length && left > 0 && result == 0; i++) {
            int length = Math.min(parts[i].remaining(), left);
            result = parts[i].faultIn(length, target);
            left -= length;
        }
        return result;
    }

    void advance(int bytes) {
        remaining -= bytes;
        for (int left = bytes; left > 0; ) {
            Span part = first();
            int taken = Math.min(left, part.remaining());
            part.advance(taken);
            left -= taken;
            if (part.remaining() == 0) {
                next++;
            }
        }
    }
}
