package dev.ringpoll.uring;

import static dev.ringpoll.uring.UringAbi.IORING_SETUP_COOP_TASKRUN;
import static dev.ringpoll.uring.UringAbi.IORING_SETUP_DEFER_TASKRUN;
import static dev.ringpoll.uring.UringAbi.IORING_SETUP_R_DISABLED;
import static dev.ringpoll.uring.UringAbi.IORING_SETUP_SINGLE_ISSUER;
import static dev.ringpoll.uring.UringAbi.IORING_SETUP_SQPOLL;
import static dev.ringpoll.uring.UringAbi.IORING_SETUP_TASKRUN_FLAG;

/** Which thread finishes a request when its socket becomes ready. */
public enum RingMode {
    /** The submitter, the next time it enters the kernel. Another carrier can take the ring over. */
    COOPERATIVE(IORING_SETUP_COOP_TASKRUN | IORING_SETUP_TASKRUN_FLAG),
    /**
     * The ring's one owner, when it asks for completions. Such a ring is never handed off, so a stuck thread stops its
     * processor's I/O, and I/O by a pinned thread waits for ever. Closing an FD or the runtime waits for that
     * thread too. For experiments.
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
