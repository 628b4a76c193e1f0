package dev.ringpoll.uring.kernel;

import static dev.ringpoll.linux.Abi.EACCES;
import static dev.ringpoll.linux.Abi.EINVAL;
import static dev.ringpoll.linux.Abi.ENOMEM;
import static dev.ringpoll.linux.Abi.ENOSYS;
import static dev.ringpoll.linux.Abi.EPERM;
import static dev.ringpoll.linux.Abi.RLIMIT_MEMLOCK;

import dev.ringpoll.BackendUnavailableException;
import dev.ringpoll.linux.Errno;
import dev.ringpoll.linux.Syscalls;

/** Turns the errno of a failed set-up call into an exception that gives the likely cause and the cure. */
public final class SetupErrors {
    public static final String KERNEL_TOO_OLD =
            "this kernel's io_uring lacks a feature that is needed; use Linux 6.1 or later, or the epoll-best backend";

    private SetupErrors() {}

    /** Passes on the result, unless it is a negated errno. */
    public static long check(String call, long result) throws BackendUnavailableException {
        if (result >= 0) {
            return result;
        }
        String advice = switch ((int) -result) {
            case EPERM, EACCES ->
                "io_uring is forbidden here, by the sysctl kernel.io_uring_disabled or by a seccomp filter such as"
                        + " Docker's default one; allow it, or use the epoll-best backend";
            case ENOSYS ->
                "this kernel has no io_uring, or a sandbox or seccomp filter hides it; use Linux 6.1 or later with"
                        + " CONFIG_IO_URING and allow its calls, or use the epoll-best backend";
            case EINVAL -> KERNEL_TOO_OLD;
            case ENOMEM ->
                "rings and registered buffers count against the locked-memory limit (RLIMIT_MEMLOCK), which is "
                        + describeLockedLimit()
                        + " for all of this user's processes; raise it with ulimit -l, or choose smaller sizes";
            default -> "use the epoll-best backend if this lasts";
        };
        throw new BackendUnavailableException(call + ": " + Errno.describe(result) + ": " + advice);
    }

    private static String describeLockedLimit() {
        long limit = Syscalls.softLimit(RLIMIT_MEMLOCK);
        return limit == Long.MAX_VALUE ? "unlimited" : limit / 1024 + " KiB";
    }
}
