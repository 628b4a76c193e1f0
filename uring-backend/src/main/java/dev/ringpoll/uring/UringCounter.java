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
    /** Deferred rings that were abandoned because their processor went to another carrier. */
    RESCUES,
    /** Deferred rings that were replaced by a larger or a smaller one. */
    RESIZES,
    /** Requests that either of those made again on a new ring. */
    MOVED_REQUESTS,
    /** The time that either took, without submitting those requests. */
    REPLACEMENT_NANOS,
    /** Polls that a thread of the ring's own made for the processor, because stalls recurred. */
    DELEGATED_POLLS,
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
    /** File calls and zero-copy sends that named a registered buffer. */
    REGISTERED_TRANSFERS,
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
