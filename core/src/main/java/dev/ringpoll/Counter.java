package dev.ringpoll;

/** What a runtime counts. A gauge is a present amount; the others are totals since the start. */
public enum Counter {
    /** Times that a virtual thread was mounted. */
    THREADS_RUN,
    /** Turns of a processor's loop. */
    PASSES,
    /** Calls of {@code epoll_wait} or {@code io_uring_enter}. */
    POLLS,
    /** Times that a processor went to sleep. */
    SLEEPS,
    /** Times that a thread woke a sleeping processor. */
    WAKEUPS,
    /** Threads taken from another processor's run queue. */
    STEALS,
    /** Requests sent to a processor by a thread that was not on it. */
    REMOTE_POSTS,
    /** Processors moved to a spare carrier because a thread was stuck. */
    HANDOFFS,
    /** Processors moved to a spare carrier for a blocking system call of the runtime's own. */
    SYSCALL_HANDOFFS,
    /** Handoffs that found no spare carrier. */
    HANDOFFS_REFUSED,
    /** Deadline timers that came due. */
    TIMERS_FIRED,
    /** Non-blocking read, write and accept system calls. */
    DIRECT_CALLS,
    /** Those of them that returned EAGAIN. */
    WOULD_BLOCK,
    /** Reads left out because they could only have returned EAGAIN. */
    SKIPPED_READS,
    /** Events from epoll, or completions from a ring. */
    EVENTS,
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
    /** Calls that found no pool buffer and did without. */
    FALLBACKS,
    /** Requests that were cancelled. */
    CANCELS,
    /** Those of them that were cancelled from off their ring's processor. */
    CROSS_RING_CANCELS,
    /** Requests made again after a cancel that nobody asked for. */
    RESUBMITS,
    /** Copies between a pool buffer and a caller's. */
    COPIES,
    /** The bytes in them. */
    COPIED_BYTES,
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
    /** Gauge: open FDs. */
    OPEN_DESCRIPTORS,
    /** Gauge: carrier threads, spare ones included. */
    CARRIERS,
    /** Gauge: blocking system calls of the runtime's own under way. */
    BLOCKING_CALLS,
    /** Gauge: bytes mapped for buffers. Pages that were never touched take no memory. */
    POOL_BYTES,
    /** Gauge: bytes of buffers held by calls, read-aheads and leases. A buffer ring's empty stock is not in use. */
    POOL_BYTES_IN_USE,
    /** Gauge: bytes mapped for queues shared with the kernel. */
    RING_BYTES;

    public boolean isGauge() {
        return compareTo(OPEN_DESCRIPTORS) >= 0;
    }
}
