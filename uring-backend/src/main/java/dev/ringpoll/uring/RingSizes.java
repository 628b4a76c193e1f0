package dev.ringpoll.uring;

/**
 * The sizes of one ring. A deferred ring starts smaller, and grows to those that were not set.
 *
 * @param sqEntries submission entries
 * @param cqEntries completion entries
 * @param poolBuffers the most receive buffers of one size
 * @param bufferBytes the size of the largest
 * @param lockedBytes the most of {@code RLIMIT_MEMLOCK} that one processor's rings and registered buffers take, except while a ring is being replaced
 */
public record RingSizes(int sqEntries, int cqEntries, int poolBuffers, int bufferBytes, long lockedBytes) {}
