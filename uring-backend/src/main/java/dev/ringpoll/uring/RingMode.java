package dev.ringpoll.uring;

import static dev.ringpoll.uring.UringAbi.IORING_SETUP_COOP_TASKRUN;
import static dev.ringpoll.uring.UringAbi.IORING_SETUP_DEFER_TASKRUN;
import static dev.ringpoll.uring.UringAbi.IORING_SETUP_R_DISABLED;
import static dev.ringpoll.uring.UringAbi.IORING_SETUP_SINGLE_ISSUER;
import static dev.ringpoll.uring.UringAbi.IORING_SETUP_SQPOLL;
import static dev.ringpoll.uring.UringAbi.IORING_SETUP_TASKRUN_FLAG;

/** Which thread finishes an operation when its socket becomes ready. */
public enum RingMode {
    /** The submitter, the next time it enters the kernel. Another carrier can take the ring over. */
    COOPERATIVE(IORING_SETUP_COOP_TASKRUN | IORING_SETUP_TASKRUN_FLAG),
    /**
     * The ring's one issuer, when it asks for completions. The ring is replaced when that thread is stuck or its size is
     * wrong, so it may hold only operations that can be abandoned. That rules out the {@code CALLER}, {@code REGISTERED}
     * and {@code PROVIDED} policies, zero-copy sends, fixed descriptors and multishot accept: with any of those the ring
     * is {@link #COOPERATIVE}.
     */
    DEFERRED(IORING_SETUP_SINGLE_ISSUER
            | IORING_SETUP_DEFER_TASKRUN
            | IORING_SETUP_TASKRUN_FLAG
            | IORING_SETUP_R_DISABLED),
    /** A kernel thread for each ring, which also polls for submissions and wants a CPU of its own. */
    SQPOLL(IORING_SETUP_SQPOLL);

    final int setupFlags;

    RingMode(int setupFlags) {
        this.setupFlags = setupFlags;
    }
}
