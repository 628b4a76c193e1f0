package dev.ringpoll.uring;

/** Who owns the memory while a read on a stream socket waits. */
public enum BufferPolicy {
    /** Nobody: a plain read first, as in Go, with a multishot poll kept armed in the ring. */
    READINESS,
    /** The kernel holds the caller's native memory, or a staging buffer for a heap array. */
    CALLER,
    /** The kernel holds a registered pool buffer, which counts as locked memory. */
    REGISTERED,
    /** The pool: the kernel picks a buffer when data arrives, for one receive a read. The ring is never deferred. */
    PROVIDED,
    /** The pool: one armed receive reads ahead, up to a bound. On Unix sockets, and on a kernel that cannot keep the bound or can miss a reset, it is {@link #READINESS}. */
    MULTISHOT,
    /** For each socket, {@link #MULTISHOT} while its reads are small, and {@link #READINESS} while they are large. */
    ADAPTIVE
}
