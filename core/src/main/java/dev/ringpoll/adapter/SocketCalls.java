package dev.ringpoll.adapter;

import dev.ringpoll.descriptor.SocketHandle;
import dev.ringpoll.spi.Deadline;
import dev.ringpoll.spi.Side;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.channels.ClosedChannelException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A socket's blocking calls under the rules of {@code java.net}. There a timeout belongs to one call, and a timeout or
 * an interrupt ends only a call that has to wait; an FD's deadline or interrupt fails a call even if data is there.
 */
final class SocketCalls {
    final SocketHandle socket;

    /** Readers and acceptors queue here and not at the side, since each may have a timeout of its own. */
    private final ReentrantLock readTurn = new ReentrantLock();

    /** Set before the FIN goes out, so that a reader does not take the peer's answer to it for a clean end. */
    private volatile boolean closing;

    SocketCalls(SocketHandle socket) {
        this.socket = socket;
    }

    static SocketException closed(@Nullable Throwable cause) {
        return new SocketException("Socket closed", cause);
    }

    /** Uses the JDK's message, which some libraries look for. */
    static SocketTimeoutException timedOut(String call, @Nullable Throwable cause) {
        SocketTimeoutException timeout = new SocketTimeoutException(call + " timed out");
        timeout.initCause(cause);
        return timeout;
    }

    int read(byte[] bytes, int offset, int length, int timeoutMillis) throws IOException {
        long timeoutNanos = takeReadTurn("Read", timeoutMillis);
        int count;
        try {
            Side side = begin(socket.in(), "read");
            try {
                count = readBegun(side, bytes, offset, length, timeoutNanos);
            } finally {
                endRead(timeoutNanos);
            }
        } catch (IOException e) {
            throw translate("Read", e);
        } finally {
            readTurn.unlock();
        }
        if (count < 0 && closing) {
            throw closed(null);
        }
        return count;
    }

    void write(byte[] bytes, int offset, int length) throws IOException {
        try {
            Side side = begin(socket.out(), "write");
            try {
                socket.write(side.span().set(bytes, offset, length));
            } finally {
                side.end();
            }
        } catch (IOException e) {
            throw translate("Write", e);
        }
    }

    SocketHandle accept(int timeoutMillis) throws IOException {
        long timeoutNanos = takeReadTurn("Accept", timeoutMillis);
        try {
            Side side = begin(socket.in(), "accept");
            try {
                limit(side, timeoutNanos);
                return socket.acceptBegun(side);
            } finally {
                endRead(timeoutNanos);
            }
        } catch (IOException e) {
            throw translate("Accept", e);
        } finally {
            readTurn.unlock();
        }
    }

    void requireOpen() throws SocketException {
        if (!socket.isOpen()) {
            throw closed(null);
        }
    }

    void close() throws IOException {
        closing = true;
        // The JDK's sockets also send a FIN before they close.
        socket.endStreamOnClose();
        socket.close();
    }

    private int readBegun(Side side, byte[] bytes, int offset, int length, long timeoutNanos) throws IOException {
        limit(side, timeoutNanos);
        try {
            return socket.read(side.span().set(bytes, offset, length));
        } catch (InterruptedIOException stopped) {
            // A backend may park before it tries the socket, so bytes may have arrived before the timeout or interrupt.
            int count = socket.readWithoutWaiting(side.span().set(bytes, offset, length));
            if (count == 0) {
                throw stopped;
            }
            return count;
        }
    }

    /** The limit is set only while the side is held, so it never fails the beginning of a call. */
    private static void limit(Side side, long timeoutNanos) {
        if (timeoutNanos != 0) {
            side.setTimeout(timeoutNanos);
        }
    }

    private void endRead(long timeoutNanos) {
        if (timeoutNanos != 0) {
            socket.in().setDeadline(Deadline.NONE);
        }
        socket.in().end();
    }

    /** Begins a call even if the thread is interrupted already. */
    private Side begin(Side side, String operation) throws IOException {
        boolean interrupted = Thread.interrupted();
        try {
            return side == socket.in() ? socket.beginIn(operation) : socket.beginOut(operation);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Locks {@code readTurn}, and returns the nanoseconds that are left of the timeout: 0 only if there is none. */
    @SuppressWarnings("LockNotBeforeTry") // The caller unlocks.
    private long takeReadTurn(String call, int timeoutMillis) throws SocketTimeoutException {
        if (timeoutMillis == 0) {
            readTurn.lock();
            return 0;
        }
        long timeoutNanos = TimeUnit.MILLISECONDS.toNanos(timeoutMillis);
        if (readTurn.tryLock()) {
            return timeoutNanos;
        }
        long end = System.nanoTime() + timeoutNanos;
        if (!awaitReadTurn(end)) {
            throw timedOut(call, null);
        }
        return Math.max(end - System.nanoTime(), 1);
    }

    private boolean awaitReadTurn(long end) {
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    return readTurn.tryLock(end - System.nanoTime(), TimeUnit.NANOSECONDS);
                } catch (InterruptedException _) {
                    interrupted = true;
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private IOException translate(String call, IOException failure) {
        if (closing || failure instanceof ClosedChannelException) {
            return closed(failure);
        }
        return failure instanceof SocketTimeoutException ? timedOut(call, failure) : failure;
    }
}
