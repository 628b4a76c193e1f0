package dev.ringpoll.uring.policy;

import static dev.ringpoll.linux.Abi.SOCK_CLOEXEC;
import static dev.ringpoll.linux.Abi.SOCK_NONBLOCK;
import static dev.ringpoll.linux.Abi.SOL_SOCKET;
import static dev.ringpoll.linux.Abi.SO_PEERNAME;
import static dev.ringpoll.linux.Abi.SYS_getpeername;
import static dev.ringpoll.linux.Abi.SYS_getsockopt;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_ACCEPT_MULTISHOT;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_CQE_F_MORE;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_OP_ACCEPT;

import dev.ringpoll.linux.SocketOptionCalls;
import dev.ringpoll.linux.Syscalls;
import dev.ringpoll.uring.UringCounter;
import dev.ringpoll.uring.kernel.Results;
import dev.ringpoll.uring.kernel.Sqe;
import dev.ringpoll.uring.ring.Operation;
import dev.ringpoll.uring.ring.Ring;
import java.io.IOException;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * An accept that stays armed. It ignores the limit of the listen backlog, so it is cancelled while many connections
 * wait here.
 */
final class MultishotAccept extends Operation {
    private static final int MAX_WAITING = 128;

    private final UringEndpoint endpoint;
    private final Queue<Integer> accepted = new ConcurrentLinkedQueue<>();
    private final AtomicInteger waiting = new AtomicInteger();

    MultishotAccept(UringEndpoint endpoint) {
        this.endpoint = endpoint;
    }

    /** Returns a connection, or -1 if the operation failed: a plain accept then finds out whether the error lasts. */
    int take(long peerAddress, long peerLength) throws IOException {
        while (true) {
            boolean armed = isInFlight();
            Integer fd = accepted.poll();
            if (fd != null) {
                waiting.decrementAndGet();
                // The operation has one address slot for all connections. SO_PEERNAME still answers after a reset.
                if (Syscalls.call(SYS_getpeername, fd, peerAddress, peerLength) < 0) {
                    Syscalls.call(SYS_getsockopt, fd, SOL_SOCKET, SO_PEERNAME, peerAddress, peerLength, 0);
                }
                return fd;
            }
            if (!armed) {
                boolean failed = result < 0 && !Results.wasCancelled(result);
                result = 0;
                if (failed) {
                    return -1;
                }
                submit(endpoint.rings);
            }
            endpoint.in.await();
        }
    }

    void detach() {
        endpoint.end(this);
        for (Integer fd = accepted.poll(); fd != null; fd = accepted.poll()) {
            // Reset them, as the kernel does with the connections in a closed listener's backlog.
            SocketOptionCalls.resetOnClose(fd);
            Syscalls.close(fd);
        }
    }

    @Override
    protected boolean prepare(Ring ring, Sqe sqe) {
        ring.fill(sqe, IORING_OP_ACCEPT, endpoint, 0, 0);
        sqe.setModifiers(IORING_ACCEPT_MULTISHOT);
        sqe.setOperationFlags(SOCK_NONBLOCK | SOCK_CLOEXEC);
        return true;
    }

    @Override
    protected void onCompletion(Ring ring, int result, int flags) {
        if (result < 0) {
            return;
        }
        accepted.add(result);
        ring.processor.count(UringCounter.MULTISHOT_ACCEPTS, 1);
        endpoint.in.wake();
        if (waiting.incrementAndGet() >= MAX_WAITING && (flags & IORING_CQE_F_MORE) != 0) {
            cancelHolding(ring);
        }
    }

    @Override
    protected void onFinished() {
        endpoint.in.wake();
    }
}
