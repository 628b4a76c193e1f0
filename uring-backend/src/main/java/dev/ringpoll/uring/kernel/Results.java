package dev.ringpoll.uring.kernel;

import static dev.ringpoll.linux.Abi.ECANCELED;
import static dev.ringpoll.linux.Abi.EFAULT;
import static dev.ringpoll.linux.Abi.EINTR;
import static dev.ringpoll.linux.Abi.ENOBUFS;
import static dev.ringpoll.linux.Abi.ENOMEM;

/** Tells a completion's errors that come from the ring from those of the descriptor. */
public final class Results {
    private Results() {}

    /** Whether a result only says that the operation was stopped before it did anything. */
    public static boolean wasCancelled(int result) {
        return result == -ECANCELED || result == -EINTR;
    }

    /**
     * Whether an error may come from the ring or its carrier instead of the descriptor. A plain system call then gets
     * the descriptor's own answer.
     */
    public static boolean wasNotTried(int result) {
        return wasCancelled(result) || result == -ENOMEM || result == -ENOBUFS || result == -EFAULT;
    }
}
