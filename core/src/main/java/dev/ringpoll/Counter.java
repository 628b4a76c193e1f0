package dev.ringpoll;

/** What every runtime counts, whatever its backend. */
public enum Counter implements Statistic {
    /** Times that a virtual thread was mounted. */
    THREADS_RUN,
    /** Times that a processor ran its runnable threads, between two polls. */
    PASSES,
    /** Calls of {@code epoll_wait} or {@code io_uring_enter}. */
    POLLS,
    /** Times that a processor went to sleep. */
    SLEEPS,
    /** Times that a thread woke a sleeping processor. */
    WAKEUPS,
    /** Threads that moved from one processor to another. */
    STEALS,
    /** Tasks posted to a processor by a thread that was not on it. */
    REMOTE_POSTS,
    /** Processors moved to a spare carrier because a thread was stuck. */
    HANDOFFS,
    /** Processors moved to a spare carrier for a blocking system call of the runtime's own. */
    SYSCALL_HANDOFFS,
    /** Handoffs that found no spare carrier, or too many threads computing. */
    HANDOFFS_REFUSED,
    /** Timers that came due: deadlines, sleeps and timed waits. */
    TIMERS_FIRED,
    /** Non-blocking read, write and accept system calls. */
    DIRECT_CALLS,
    /** Non-blocking system calls that returned EAGAIN. */
    WOULD_BLOCK,
    /** Events from epoll, or completions from a ring. */
    EVENTS,
    /** Calls that found no pool buffer and used a plain system call or unpooled memory instead. */
    FALLBACKS,
    /** Copies between a pool buffer and a caller's. */
    COPIES,
    /** The bytes that those copies moved. */
    COPIED_BYTES,
    /** Gauge: open FDs. */
    OPEN_DESCRIPTORS,
    /** Gauge: carrier threads, spare ones included. */
    CARRIERS,
    /** Gauge: blocking system calls of the runtime's own under way. */
    BLOCKING_CALLS,
    /** Gauge: bytes mapped for buffers. Pages that were never touched take no memory. */
    POOL_BYTES,
    /** Gauge: bytes of buffers held by calls, read-aheads and leases. A buffer ring's empty stock is not in use. */
    POOL_BYTES_IN_USE;

    @Override
    public boolean isGauge() {
        return compareTo(OPEN_DESCRIPTORS) >= 0;
    }
}
