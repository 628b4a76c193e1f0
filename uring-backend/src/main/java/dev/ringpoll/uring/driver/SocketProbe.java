package dev.ringpoll.uring.driver;

import static dev.ringpoll.linux.Abi.AF_INET;
import static dev.ringpoll.linux.Abi.POLLHUP;
import static dev.ringpoll.linux.Abi.POLLIN;
import static dev.ringpoll.linux.Abi.SOCKADDR_IN;
import static dev.ringpoll.linux.Abi.SOCK_CLOEXEC;
import static dev.ringpoll.linux.Abi.SOCK_NONBLOCK;
import static dev.ringpoll.linux.Abi.SOCK_STREAM;
import static dev.ringpoll.linux.Abi.SYS_accept4;
import static dev.ringpoll.linux.Abi.SYS_bind;
import static dev.ringpoll.linux.Abi.SYS_connect;
import static dev.ringpoll.linux.Abi.SYS_getsockname;
import static dev.ringpoll.linux.Abi.SYS_listen;
import static dev.ringpoll.linux.Abi.SYS_socket;
import static dev.ringpoll.linux.Abi.SYS_write;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_ACCEPT_MULTISHOT;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_OP_ACCEPT;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_OP_RECV;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_RECV_MULTISHOT;
import static dev.ringpoll.uring.kernel.UringAbi.IOSQE_BUFFER_SELECT;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import dev.ringpoll.linux.Abi;
import dev.ringpoll.linux.Errno;
import dev.ringpoll.linux.SocketOptionCalls;
import dev.ringpoll.linux.Syscalls;
import dev.ringpoll.uring.RingMode;
import dev.ringpoll.uring.kernel.ProbeRing;
import dev.ringpoll.uring.kernel.ProbeRing.Completion;
import dev.ringpoll.uring.policy.ProvidedBuffers;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Tries multishot operations on TCP connections to itself, over loopback. */
final class SocketProbe implements AutoCloseable {
    /** Loopback delivers at once, unless a firewall drops its packets. */
    private static final long TIMEOUT_NANOS = 500_000_000;

    private static final int FLAGS = SOCK_NONBLOCK | SOCK_CLOEXEC;

    /**
     * What the kernel did.
     *
     * @param multishotAccept an accept brought a connection and stayed armed
     * @param receiveByteLimit a multishot receive ended at the limit on its total
     * @param receiveSeesReset a multishot receive ended at a reset that came right behind data
     */
    public record Findings(boolean multishotAccept, boolean receiveByteLimit, boolean receiveSeesReset) {
        static final Findings NOTHING = new Findings(false, false, false);
    }

    private record Connection(int client, int server) {}

    private final ProbeRing ring;
    private final Arena arena;
    private final List<Integer> open = new ArrayList<>();
    private final MemorySegment address;

    private SocketProbe(ProbeRing ring, Arena arena) {
        this.ring = ring;
        this.arena = arena;
        this.address = arena.allocate(SOCKADDR_IN);
    }

    /** Empty if the probe could not be set up: loopback is down, or a limit is reached. */
    static Optional<Findings> run() {
        try {
            // A deferred ring belongs to one platform thread, whose exit also ends the operations that stay armed.
            return CompletableFuture.supplyAsync(
                            SocketProbe::runHere,
                            task -> Thread.ofPlatform().daemon().start(task))
                    .join();
        } catch (OutOfMemoryError noThread) {
            return Optional.empty();
        }
    }

    @Override
    public void close() {
        for (int fd : open) {
            // A reset leaves no port in TIME_WAIT.
            SocketOptionCalls.resetOnClose(fd);
            Syscalls.close(fd);
        }
    }

    private static Optional<Findings> runHere() {
        try (ProbeRing ring = new ProbeRing(RingMode.DEFERRED, 1);
                Arena arena = Arena.ofConfined();
                SocketProbe probe = new SocketProbe(ring, arena)) {
            ProvidedBuffers buffers = new ProvidedBuffers(
                    ring.queues.bufferRings.getFirst(),
                    ProbeRing.SIZES.poolBuffers(),
                    ProbeRing.SIZES.bufferBytes(),
                    -1);
            try {
                int listener = probe.listen();
                boolean limit = probe.endsAtByteLimit(probe.connection(listener));
                boolean reset = probe.endsAtResetBehindData(probe.connection(listener));
                return Optional.of(new Findings(probe.acceptStaysArmed(listener), limit, reset));
            } finally {
                ring.queues.unregisterBufferRings();
                buffers.close();
            }
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    private boolean endsAtByteLimit(Connection connection) throws IOException {
        sendByte(connection);
        return receive(connection, 1).stream().anyMatch(completion -> completion.result() == 1 && completion.isLast());
    }

    /**
     * Two wake-ups that come before the ring runs the operation count as one on some kernels, which deliver the data
     * and go on waiting (axboe/liburing#1549). A deferred ring runs nothing until it is entered, so that order is
     * certain.
     */
    private boolean endsAtResetBehindData(Connection connection) throws IOException {
        receive(connection, 0);
        sendByte(connection);
        open.remove(Integer.valueOf(connection.client()));
        SocketOptionCalls.resetOnClose(connection.client());
        Syscalls.close(connection.client());
        await(connection.server(), POLLHUP);
        List<Completion> completions = new ArrayList<>(ring.collect());
        completions.addAll(ring.collect());
        return completions.size() > 1 && completions.getLast().isLast();
    }

    private boolean acceptStaysArmed(int listener) throws IOException {
        connect(listener);
        List<Completion> accepted = ring
                .submit(sqe -> {
                    sqe.fill(IORING_OP_ACCEPT, listener, 0, 0);
                    sqe.setModifiers(IORING_ACCEPT_MULTISHOT);
                    sqe.setOperationFlags(FLAGS);
                })
                .stream()
                .filter(completion -> completion.result() >= 0)
                .toList();
        accepted.forEach(completion -> open.add(completion.result()));
        return accepted.stream().anyMatch(completion -> !completion.isLast());
    }

    private List<Completion> receive(Connection connection, int byteLimit) throws IOException {
        return ring.submit(sqe -> {
            sqe.fill(IORING_OP_RECV, connection.server(), 0, 0);
            sqe.addFlags(IOSQE_BUFFER_SELECT);
            sqe.setModifiers(IORING_RECV_MULTISHOT);
            sqe.setByteLimit(byteLimit);
        });
    }

    private int listen() throws IOException {
        address.set(JAVA_SHORT, 0, (short) AF_INET);
        MemorySegment.copy(new byte[] {127, 0, 0, 1}, 0, address, JAVA_BYTE, Abi.offset(SOCKADDR_IN, "sin_addr"), 4);
        int listener = socket();
        long length = arena.allocateFrom(JAVA_INT, (int) address.byteSize()).address();
        Errno.check("bind", Syscalls.call(SYS_bind, listener, address.address(), address.byteSize()));
        Errno.check("listen", Syscalls.call(SYS_listen, listener, 1, 0));
        Errno.check("getsockname", Syscalls.call(SYS_getsockname, listener, address.address(), length));
        return listener;
    }

    private Connection connection(int listener) throws IOException {
        int client = connect(listener);
        return new Connection(client, keep(Syscalls.call(SYS_accept4, listener, 0, 0, FLAGS, 0, 0)));
    }

    /** Returns once the connection is in the listener's backlog. */
    private int connect(int listener) throws IOException {
        int client = socket();
        long result = Syscalls.call(SYS_connect, client, address.address(), address.byteSize());
        Errno.check("connect", result == -Abi.EINPROGRESS ? 0 : result);
        await(listener, POLLIN);
        return client;
    }

    private void sendByte(Connection connection) throws IOException {
        Errno.check("write", Syscalls.call(SYS_write, connection.client(), address.address(), 1));
        await(connection.server(), POLLIN);
    }

    private int socket() throws IOException {
        return keep(Syscalls.call(SYS_socket, AF_INET, SOCK_STREAM | FLAGS, 0));
    }

    private int keep(long fd) throws IOException {
        open.add(Errno.check("opening a socket", fd));
        return (int) fd;
    }

    private static void await(int fd, int event) throws IOException {
        if ((Syscalls.poll(fd, event, TIMEOUT_NANOS) & event) == 0) {
            throw new IOException("loopback does not deliver");
        }
    }
}
