package dev.ringpoll.descriptor;

/**
 * Predicts whether a write to a socket is the last thing that its thread does before it reads the same socket, as a reply or
 * a client's request is. Such a thread loses nothing by waiting for its write, since it would wait for the peer next. A
 * thread that writes to many sockets in a row, or to one that it shares with others, would lose a pass at every write.
 *
 * <p>The prediction is that the last exchange repeats. It can hold for only one write between two reads, which bounds the
 * cost of a wrong one. The fields are only hints, so a reader and a writer on different threads may race.
 */
final class WritePattern {
    private int writesSinceRead;
    /** How many writes the last exchange had, or 0 if its read did not come straight after them. */
    private int writesBeforeRead;

    private long lastWriteCall;

    /** @param call from {@code Scheduler.callNumber}, at the end of the write */
    void wrote(long call) {
        writesSinceRead++;
        lastWriteCall = call;
    }

    /** @param call from {@code Scheduler.callNumber}, at the start of the read */
    void reads(long call) {
        if (writesSinceRead != 0) {
            writesBeforeRead = call == lastWriteCall + 1 ? writesSinceRead : 0;
            writesSinceRead = 0;
        }
    }

    long lastWriteCall() {
        return lastWriteCall;
    }

    /** Asked during a write. */
    boolean expectsReadNext() {
        return writesSinceRead + 1 == writesBeforeRead;
    }
}
