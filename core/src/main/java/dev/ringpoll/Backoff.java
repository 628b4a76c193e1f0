package dev.ringpoll;

/** Growing pauses between looks at something that the kernel reports no event for. */
final class Backoff {
    private static final long FIRST_NANOS = 50_000;
    private static final long LONGEST_NANOS = 10_000_000;

    private long nanos = FIRST_NANOS;

    long nextNanos() {
        long pause = nanos;
        nanos = Math.min(2 * nanos, LONGEST_NANOS);
        return pause;
    }
}
