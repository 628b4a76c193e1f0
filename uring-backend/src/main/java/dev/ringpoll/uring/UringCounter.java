package dev.ringpoll.uring;

import dev.ringpoll.Statistic;

/** What the backends that use io_uring count. */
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
    /** Operations that were cancelled. */
    CANCELS,
    /** Cancels made by a thread that was not on the ring's processor. */
    CROSS_RING_CANCELS,
    /** Operations resubmitted after a cancel that nobody asked for. */
    RESUBMITS,
    /** Deferred rings that were abandoned because their processor went to another carrier. */
    RESCUES,
    /** Deferred rings that were replaced by a larger or a smaller one. */
    RESIZES,
    /** Operations that a rescue or a resize resubmitted on a new ring. */
    MOVED_REQUESTS,
    /** The time that rescues and resizes took, without submitting those operations. */
    REPLACEMENT_NANOS,
    /** Polls that a thread of the ring's own made for the processor, because stalls recurred. */
    DELEGATED_POLLS,
    /** Receive operations into the caller's memory or its staging buffer. */
    CALLER_RECEIVES,
    /** Receive operations into a registered buffer. */
    REGISTERED_RECEIVES,
    /** Single receive operations that leave the kernel to pick a buffer. */
    PROVIDED_RECEIVES,
    /** Multishot receive operations. */
    MULTISHOT_RECEIVES,
    /** Sends that went through a ring. */
    RING_SENDS,
    /** Ring sends that were zero-copy. */
    ZERO_COPY_SENDS,
    /** File calls and zero-copy sends that named a registered buffer. */
    REGISTERED_TRANSFERS,
    /** Operations that named a registered descriptor. */
    FIXED_DESCRIPTOR_USES,
    /** Connections that came from a multishot accept. */
    MULTISHOT_ACCEPTS,
    /** Reads that the hybrid backend made together, ahead of their threads. */
    BATCHED_READS,
    /** Gauge: bytes mapped for queues shared with the kernel, and for staging sends. */
    RING_BYTES;

    @Override
    public boolean isGauge() {
        return this == RING_BYTES;
    }
}
