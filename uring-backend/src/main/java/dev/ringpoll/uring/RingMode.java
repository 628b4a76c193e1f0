package dev.ringpoll.uring;

/** Which thread finishes an operation when its socket becomes ready. */
public enum RingMode {
    /** The submitter, the next time it enters the kernel. Another carrier can take the ring over. */
    COOPERATIVE,
    /**
     * The ring's one issuer, when it asks for completions. The ring is replaced when that thread is stuck or its size is
     * wrong, so it may hold only operations that can be abandoned. That rules out the {@code CALLER}, {@code REGISTERED}
     * and {@code PROVIDED} policies, zero-copy sends, fixed descriptors and multishot accept: with any of those the ring
     * is {@link #COOPERATIVE}.
     */
    DEFERRED,
    /** A kernel thread for each ring, which also polls for submissions and wants a CPU of its own. */
    SQPOLL
}
