package dev.ringpoll.uring.policy;

import dev.ringpoll.spi.Endpoint;
import dev.ringpoll.spi.Span;
import dev.ringpoll.uring.WritePath;
import dev.ringpoll.uring.ring.Ring;
import dev.ringpoll.uring.ring.SendBatch;

/** The write paths that go through a ring's {@link SendBatch}. */
enum RingSender implements Sender {
    /** {@link WritePath#RING}. */
    ALWAYS,
    /**
     * {@link WritePath#ADAPTIVE}. The ring saves a system call only in a batch, and costs a park and usually a copy.
     */
    IN_BATCHES;

    /** For fewer sends, the entries and copies that the ring needs cost more than the system calls that it saves. */
    private static final int MIN_WRITE_BEHIND_SENDS = 6;

    /** The threshold for blocking writes, where each writer also parks until its send completes. */
    private static final int MIN_BLOCKING_SENDS = 16;

    @Override
    public int write(UringEndpoint endpoint, Span from) {
        boolean fits = !from.isRevocable()
                && (this == ALWAYS
                        || (from.remaining() <= Endpoint.SMALL_WRITE_BYTES
                                && endpoint.descriptor().writerReadsNext()));
        return fits && queue(endpoint, from) ? endpoint.awaitSend(from) : endpoint.writePlainly(from);
    }

    boolean takesBatchOf(int sends) {
        return this == ALWAYS || sends >= MIN_WRITE_BEHIND_SENDS;
    }

    private boolean queue(UringEndpoint endpoint, Span from) {
        Ring ring = endpoint.rings.enter();
        if (ring == null) {
            return false;
        }
        try {
            return (this == ALWAYS
                            || (ring.operationsSharingNextPoll() >= MIN_BLOCKING_SENDS
                                    && ring.processor.hasQuickTurns()))
                    && ring.sends.add(ring, endpoint, from);
        } finally {
            ring.processor.exit();
        }
    }
}
