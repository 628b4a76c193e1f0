package dev.ringpoll.experiments.load;

import static dev.ringpoll.linux.Abi.EPOLLERR;
import static dev.ringpoll.linux.Abi.EPOLLHUP;
import static dev.ringpoll.linux.Abi.EPOLLIN;
import static dev.ringpoll.linux.Abi.EPOLLOUT;
import static dev.ringpoll.linux.Abi.EPOLLRDHUP;

import dev.ringpoll.experiments.host.Kernel;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.lang.foreign.Arena;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** One generator thread's event loop. A small echo costs one send and one receive, and allocates nothing. */
final class Worker implements AutoCloseable {
    private static final int ENDED = EPOLLRDHUP | EPOLLHUP | EPOLLERR;
    private static final int GREETINGS_AT_ONCE = 128;
    /** Answers must not wait behind a long burst of sends, or the generator's delay would pass for the server's. */
    private static final int SENDS_PER_PASS = 16;

    private static final long LONGEST_SLEEP_NANOS = 50_000_000;
    private static final long SLOW_READ_DELAY_NANOS = 2_000_000;
    private static final long LONGEST_DRAIN_NANOS = 60_000_000_000L;
    private static final long MAX_UNANSWERED = 8_000_000;

    /**
     * Waking from a sleep takes tens of microseconds, so the last stretch before a due time is spent polling. Each such
     * pass that finds nothing to do is timed and taken off the thread's CPU time, which leaves the cost of the work.
     */
    private static final long SPIN_NANOS = 60_000;

    /** An empty pass that took longer was preempted, and the excess is not part of the thread's CPU time. */
    private static final long LONGEST_EMPTY_PASS_NANOS = 10_000;

    private final LoadSpec spec;
    private final long timeoutNanos;
    private final boolean sleeps;
    private final long spinNanos;
    private final Sockets sockets;
    private final Client[] clients;
    private final Pacer pacer;
    private final ConnectionPicker picker;
    /** In order of their next read, since all wait equally long. */
    private final ArrayDeque<Client> slowReaders;

    private final int slowPieceBytes;

    private Mode mode = Mode.DRAINING;
    private LatencyLog log = new LatencyLog(0);
    private long issued;
    private long answered;
    private Errors errors = Errors.NONE;
    private long nowNanos;
    private long progressNanos;
    private long spunNanos;

    /** What the worker sends after it gets an answer. */
    private enum Mode {
        /** Another request on the same connection. */
        SAME_CONNECTION,
        /** Another request, on a connection that is picked afresh. */
        RANDOM_CONNECTION,
        /** Nothing: the pacer issues requests. */
        PACED,
        /** Nothing, and slow clients catch up. */
        DRAINING
    }

    Worker(
            InetSocketAddress target,
            LoadSpec spec,
            int firstId,
            LoadGenerator.Conditions conditions,
            @Nullable HttpExchange http,
            Arena arena)
            throws IOException {
        this.spec = spec;
        timeoutNanos = conditions.replyTimeout().toNanos();
        sleeps = Objects.requireNonNullElse(spec.sleeps(), !conditions.ownsCpus());
        spinNanos = conditions.ownsCpus() ? SPIN_NANOS : 0;
        SplittableRandom seeds = new SplittableRandom(conditions.seed() + firstId);
        pacer = new Pacer(System::nanoTime, spec.rate(), spec.burst(), seeds.nextLong());
        picker = new ConnectionPicker(spec.active(), spec.skewPercent(), seeds.nextLong());
        slowReaders = new ArrayDeque<>(spec.slow());
        slowPieceBytes = Math.clamp(spec.payloadBytes() / 4, 1, 4096);
        sockets = new Sockets(target, arena);
        clients = http != null
                ? HttpClient.allOf(spec, sockets, http, arena)
                : EchoClient.allOf(EchoClient.Shared.of(spec, sockets, conditions.seed(), arena), firstId);
    }

    /** Connects a batch at a time: a listener whose backlog overflows makes a client wait a whole second. */
    void connectAll() throws IOException {
        for (int first = 0; first < clients.length; first += GREETINGS_AT_ONCE) {
            int end = Math.min(first + GREETINGS_AT_ONCE, clients.length);
            for (int i = first; i < end; i++) {
                clients[i].greet();
            }
            nowNanos = System.nanoTime();
            progressNanos = nowNanos;
            for (int i = first; i < end; i++) {
                while (!clients[i].isGreeted()) {
                    handleEvents(LONGEST_SLEEP_NANOS);
                    if (hasTimedOut()) {
                        throw new IOException("the server did not answer a new connection within " + timeoutText()
                                + ", after " + i + " others; is it " + spec.serverKind() + " with enough descriptors?");
                    }
                }
            }
        }
    }

    /** Sends the specified load. */
    Phase run(long lengthNanos) throws IOException {
        return spec.isOpenLoop()
                ? run(Mode.PACED, 0, lengthNanos)
                : run(
                        picker.isSkewed() ? Mode.RANDOM_CONNECTION : Mode.SAME_CONNECTION,
                        spec.active() * spec.depth(),
                        lengthNanos);
    }

    /** Keeps this many requests in flight, whatever rate was specified. */
    Phase runClosedLoop(int inFlight, long lengthNanos) throws IOException {
        return run(Mode.RANDOM_CONNECTION, inFlight, lengthNanos);
    }

    private Phase run(Mode firstMode, int inFlight, long lengthNanos) throws IOException {
        mode = firstMode;
        log = new LatencyLog(lengthNanos);
        issued = 0;
        answered = 0;
        errors = Errors.NONE;
        spunNanos = 0;
        long startSendNanos = sockets.sendNanos();
        long startCpuNanos = Kernel.threadCpuNanos();
        long startNanos = System.nanoTime();
        nowNanos = startNanos;
        progressNanos = startNanos;
        log.begin(startNanos);
        pacer.begin(startNanos, firstMode == Mode.PACED ? lengthNanos : 0);
        for (int i = 0; i < inFlight; i++) {
            issue(clients[i % spec.active()], startNanos);
            if (i >= inFlight - spec.active()) {
                clients[i % spec.active()].flush();
            }
        }
        long endNanos = startNanos + lengthNanos;
        while (nowNanos - endNanos < 0 || !pacer.isFinished()) {
            pass(endNanos);
        }
        drain();
        long nanos = nowNanos - startNanos;
        long workNanos = Math.max(0, Kernel.threadCpuNanos() - startCpuNanos - spunNanos);
        long costNanos = sleeps ? workNanos : sockets.sendNanos() - startSendNanos;
        return new Phase(
                answered - errors.count(),
                errors,
                nanos,
                costNanos,
                100.0 * workNanos / nanos,
                log.intervals(),
                log.lag());
    }

    private void drain() throws IOException {
        mode = Mode.DRAINING;
        long giveUpNanos = nowNanos + LONGEST_DRAIN_NANOS;
        while (answered < issued) {
            pass(giveUpNanos);
            if (nowNanos - giveUpNanos > 0) {
                throw overloaded();
            }
        }
    }

    private void pass(long endNanos) throws IOException {
        long passStartNanos = nowNanos;
        long unansweredAtStart = issued - answered;
        int sent = mode == Mode.PACED ? sendDue() : 0;
        int slowReads = slowReaders.isEmpty() ? 0 : readSlowly();
        long sleepNanos = slowReads > 0 ? 0 : sleepNanos(endNanos);
        int events = handleEvents(sleepNanos);
        if (sent + slowReads + events == 0 && sleepNanos == 0) {
            spunNanos += Math.min(nowNanos - passStartNanos, LONGEST_EMPTY_PASS_NANOS);
        }
        if (unansweredAtStart == 0) {
            progressNanos = nowNanos;
        }
        if (hasTimedOut()) {
            throw new IOException("the server stalled or dropped data: " + (issued - answered) + " of " + issued
                    + " requests were still unanswered after " + timeoutText() + " of silence");
        }
    }

    private int sendDue() throws IOException {
        int sent = 0;
        for (; sent < SENDS_PER_PASS; sent++) {
            boolean insideBurst = pacer.isInsideBurst();
            long due = pacer.takeDue();
            if (due == Pacer.NOTHING_DUE) {
                break;
            }
            log.recordLag(pacer.lagNanos());
            Client client = clients[insideBurst ? picker.nextOfBurst() : picker.any()];
            issue(client, due);
            client.flush();
        }
        if (issued - answered > MAX_UNANSWERED) {
            throw overloaded();
        }
        return sent;
    }

    private long sleepNanos(long endNanos) {
        if (!sleeps) {
            return 0;
        }
        long nanos = Math.min(LONGEST_SLEEP_NANOS, endNanos - nowNanos);
        if (mode == Mode.PACED) {
            nanos = Math.min(nanos, pacer.nanosUntilDue() - spinNanos);
        }
        Client nextSlowReader = slowReaders.peek();
        return Math.max(0, nextSlowReader == null ? nanos : Math.min(nanos, nextSlowReader.slowReadNanos - nowNanos));
    }

    private int handleEvents(long waitNanos) throws IOException {
        int events = sockets.poll(waitNanos);
        for (int event = 0; event < events; event++) {
            handle(clients[sockets.token(event)], sockets.flags(event));
        }
        nowNanos = System.nanoTime();
        return events;
    }

    private void handle(Client client, int flags) throws IOException {
        if ((flags & EPOLLOUT) != 0) {
            client.socketFull = false;
        }
        boolean ended = (flags & ENDED) != 0;
        if (ended || (flags & EPOLLIN) != 0) {
            if (client.slow && mode != Mode.DRAINING && !ended) {
                readLater(client);
            } else {
                receiveAll(client, ended);
            }
        }
        client.flush();
    }

    /**
     * A short read means that the socket is empty, and more data will raise another event. An end of stream that
     * arrived with the data raises none, so then reading continues.
     */
    private void receiveAll(Client client, boolean ended) throws IOException {
        int length;
        do {
            length = receive(client, BytePattern.MAX_SPAN_BYTES);
        } while (length == BytePattern.MAX_SPAN_BYTES || (ended && length > 0));
    }

    private int receive(Client client, int most) throws IOException {
        int length = client.receive(most);
        if (length > 0) {
            progressNanos = nowNanos;
        }
        Client requester = client.requester();
        while (requester.hasAnswer()) {
            String error = requester.error();
            long due = requester.takeAnswer();
            long answeredNanos = System.nanoTime();
            answered++;
            progressNanos = nowNanos;
            if (!error.isEmpty()) {
                errors = errors.plus(new Errors(1, error));
            } else if (!requester.slow) {
                log.recordAnswer(due, answeredNanos);
            }
            if (mode == Mode.SAME_CONNECTION) {
                issue(requester, answeredNanos);
            } else if (mode == Mode.RANDOM_CONNECTION) {
                Client next = clients[picker.any()];
                issue(next, answeredNanos);
                next.flush();
            }
        }
        if (requester != client) {
            requester.flush();
        }
        return length;
    }

    private void readLater(Client client) {
        if (!client.awaitsSlowRead) {
            client.awaitsSlowRead = true;
            client.slowReadNanos = System.nanoTime() + SLOW_READ_DELAY_NANOS;
            slowReaders.add(client);
        }
    }

    private int readSlowly() throws IOException {
        int reads = 0;
        while (!slowReaders.isEmpty()
                && (mode == Mode.DRAINING || slowReaders.element().slowReadNanos - nowNanos <= 0)) {
            Client client = slowReaders.remove();
            client.awaitsSlowRead = false;
            if (mode == Mode.DRAINING) {
                receiveAll(client, false);
            } else if (receive(client, slowPieceBytes) == slowPieceBytes) {
                readLater(client);
            }
            client.flush();
            reads++;
        }
        return reads;
    }

    private void issue(Client client, long dueNanos) {
        client.enqueue(dueNanos);
        issued++;
    }

    private boolean hasTimedOut() throws InterruptedIOException {
        if (Thread.currentThread().isInterrupted()) {
            throw new InterruptedIOException("the load was stopped");
        }
        return nowNanos - progressNanos > timeoutNanos;
    }

    private String timeoutText() {
        return timeoutNanos / 1_000_000 + " ms";
    }

    private IOException overloaded() {
        return new IOException("the server is " + (issued - answered) + " requests behind; lower the rate");
    }

    @Override
    public void close() {
        for (Client client : clients) {
            client.close();
        }
        sockets.close();
    }
}
