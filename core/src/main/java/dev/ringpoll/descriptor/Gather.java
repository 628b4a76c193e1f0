package dev.ringpoll.descriptor;

import dev.ringpoll.spi.Descriptor;
import dev.ringpoll.spi.Span;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** What remains to be written of several buffers, in order. Only the writing thread touches it. */
public final class Gather {
    private final List<Span> parts;
    /** The index of the first part that has bytes left. */
    private int next;

    private long remaining;

    Gather(Span only) {
        this(List.of(only));
    }

    /** The caller keeps the buffers reachable, and moves their positions. */
    public Gather(ByteBuffer[] buffers) {
        this(Arrays.stream(buffers)
                .filter(ByteBuffer::hasRemaining)
                .map(buffer -> new Span().set(buffer))
                .toList());
    }

    private Gather(List<Span> parts) {
        this.parts = parts;
        for (Span part : parts) {
            remaining += part.remaining();
        }
    }

    long remaining() {
        return remaining;
    }

    Span first() {
        return parts.get(next);
    }

    /** The parts that hold the next {@code bytes} bytes. The last may hold more. */
    List<Span> covering(int bytes) {
        List<Span> covering = new ArrayList<>();
        for (long covered = 0; covered < bytes; covered += covering.getLast().remaining()) {
            covering.add(parts.get(next + covering.size()));
        }
        return covering;
    }

    /** As {@link Span#faultIn}, for at most {@code maxBytes}. */
    int faultIn(int maxBytes, Descriptor target) {
        int result = 0;
        for (int i = next, left = maxBytes; i < parts.size() && left > 0 && result == 0; i++) {
            int length = Math.min(parts.get(i).remaining(), left);
            result = parts.get(i).faultIn(length, target);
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
