package dev.ringpoll.uring;

import dev.ringpoll.Statistic;

/** What the io_uring backend counts. */
public enum UringCounter implements Statistic {
    /** Entries submitted to a ring. */
    SUBMISSIONS,
    /** The batches that they were submitted in. */
    SUBMIT_BATCHES,
    /** Times that a submission queue was full. */
    FULL_QUEUES,
    /** Times that a completion queue had overflowed. */
    OVERFLOWS,
    /** Receives that ended in ENOBUFS. */
    NO_BUFFERS,
    /** Requests that were cancelled. */
    CANCELS,
    /** Those of them that were cancelled from off their ring's processor. */
    CROSS_RING_CANCELS,
    /** Requests made again after a cancel that nobody asked for. */
    RESUBMITS,
    /** Receive requests into the caller's memory or its staging buffer. */
    CALLER_RECEIVES,
    /** Receive requests into a registered buffer. */
    REGISTERED_RECEIVES,
    /** Single receive requests that leave the kernel to pick a buffer. */
    PROVIDED_RECEIVES,
    /** Multishot receive requests. */
    MULTISHOT_RECEIVES,
    /** Sends that went through a ring. */
    RING_SENDS,
    /** Those of them that were zero-copy requests. */
    ZERO_COPY_SENDS,
    /** Requests that named a registered descriptor. */
    FIXED_DESCRIPTOR_USES,
    /** Connections that came from a multishot accept. */
    MULTISHOT_ACCEPTS,
    /** Gauge: bytes mapped for queues shared with the kernel, and for staging sends. */
    RING_BYTES;

    @Override
    public boolean isGauge() {
        return this == RING_BYTES;
    }
}
