package dev.ringpoll.uring.ring;

import dev.ringpoll.uring.BufferPolicy;
import dev.ringpoll.uring.RingMode;
import dev.ringpoll.uring.SubmitMode;
import dev.ringpoll.uring.UringBackend;
import dev.ringpoll.uring.WritePath;

/** What {@link UringBackend.Builder} was told. A size that was left to the defaults is {@link #UNSET}. */
public record Settings(
        BufferPolicy buffers,
        RingMode ring,
        SubmitMode submit,
        WritePath writes,
        boolean fixedDescriptors,
        boolean multishotAccept,
        int sqEntries,
        int cqEntries,
        int poolBuffers,
        int bufferBytes) {
    public static final int UNSET = 0;

    /** A deferred ring may be abandoned, so settings that need operations beyond {@code Abandonment}'s rule it out. */
    public Settings {
        boolean singleReceives = switch (buffers) {
            case CALLER, REGISTERED, PROVIDED -> true;
            case READINESS, MULTISHOT, ADAPTIVE -> false;
        };
        if (ring == RingMode.DEFERRED
                && (singleReceives || writes == WritePath.ZERO_COPY || fixedDescriptors || multishotAccept)) {
            ring = RingMode.COOPERATIVE;
        }
    }

    public boolean readsAhead() {
        return buffers == BufferPolicy.MULTISHOT || buffers == BufferPolicy.ADAPTIVE;
    }

    /** The settings for a kernel on which multishot receives are not safe. */
    public Settings withoutReadAhead() {
        return new Settings(
                readsAhead() ? BufferPolicy.READINESS : buffers,
                ring,
                submit,
                writes,
                fixedDescriptors,
                multishotAccept,
                sqEntries,
                cqEntries,
                poolBuffers,
                bufferBytes);
    }

    /** How many buffer rings each ring has. The second is for small messages. */
    public int bufferGroups() {
        return switch (buffers) {
            case READINESS, CALLER, REGISTERED -> 0;
            case PROVIDED -> 1;
            case MULTISHOT, ADAPTIVE -> bufferBytes == UNSET ? 2 : 1;
        };
    }

    /** Whether registered buffers come in size classes and are pinned on demand. */
    public boolean growsRegisteredPool() {
        return buffers == BufferPolicy.REGISTERED && poolBuffers == UNSET && bufferBytes == UNSET;
    }
}
