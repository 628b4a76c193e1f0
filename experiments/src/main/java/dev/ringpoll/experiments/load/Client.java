package dev.ringpoll.experiments.load;

import dev.ringpoll.linux.Syscalls;
import java.io.IOException;

/** One connection, and the requests that have fallen due on it. A subclass speaks the protocol. */
abstract sealed class Client permits EchoClient, HttpClient {
    static final int NO_SOCKET = -1;

    final Sockets sockets;
    /** The index among its thread's clients. */
    final int token;

    final boolean slow;
    /** When a slow client reads next; meaningful while {@link #awaitsSlowRead}. */
    long slowReadNanos;

    boolean awaitsSlowRead;
    int fd = NO_SOCKET;
    boolean socketFull;
    long queued;
    long answered;

    /** Indexed by request number modulo the array's length, which is a power of two. */
    private long[] dueNanos = new long[2];

    Client(Sockets sockets, int token, boolean slow) {
        this.sockets = sockets;
        this.token = token;
        this.slow = slow;
    }

    /** Connects and sends something that is not counted as a request. The answer proves that the server reads this connection. */
    abstract void greet() throws IOException;

    abstract boolean isGreeted();

    /** Sends as much of what may be in flight as the socket takes. */
    abstract void flush() throws IOException;

    /** Receives and checks up to {@code most} bytes. Returns how many; 0 if none are waiting. */
    abstract int receive(int most) throws IOException;

    abstract boolean hasAnswer();

    /** What is wrong with that answer, in words that follow "the server". Empty if it is right. */
    String error() {
        return "";
    }

    /** The connection whose requests are answered here. */
    Client requester() {
        return this;
    }

    final void enqueue(long due) {
        if (queued - answered == dueNanos.length) {
            long[] larger = new long[2 * dueNanos.length];
            for (long request = answered; request < queued; request++) {
                larger[(int) request & (larger.length - 1)] = dueNanos[(int) request & (dueNanos.length - 1)];
            }
            dueNanos = larger;
        }
        dueNanos[(int) queued++ & (dueNanos.length - 1)] = due;
    }

    /** Retires the oldest request, and returns when it was due. */
    long takeAnswer() {
        return dueNanos[(int) answered++ & (dueNanos.length - 1)];
    }

    void connect() throws IOException {
        fd = sockets.connect(token);
        socketFull = false;
    }

    final void close() {
        if (fd != NO_SOCKET) {
            Syscalls.close(fd);
            fd = NO_SOCKET;
        }
    }
}
