package dev.ringpoll.uring;

/** What {@link UringBackend.Builder} was told. A size that was left to the defaults is {@link #UNSET}. */
record Settings(
        BufferPolicy buffers,
        RingMode ring,
        SubmitMode submit,
        WritePath writes,
        boolean fixedDescriptors,
        boolean multishotAccept,
        int sqEntries,
        int cqEntries,
        int poolBuffers,
        int bufferBytes) {
    static final int UNSET = 0;

    /** Whether each ring has a second pool, for small messages. */
    boolean hasSmallBuffers() {
        return bufferBytes == UNSET && (buffers == BufferPolicy.MULTISHOT || buffers == BufferPolicy.ADAPTIVE);
    }
}
