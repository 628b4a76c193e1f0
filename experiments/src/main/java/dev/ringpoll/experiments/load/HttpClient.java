package dev.ringpoll.experiments.load;

import static dev.ringpoll.linux.Abi.EAGAIN;
import static dev.ringpoll.linux.Abi.ECONNREFUSED;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.hc.core5.http.HttpException;
import org.jspecify.annotations.Nullable;

/** A connection to an HTTP/1.1 server, with one request in flight at most. It connects again whenever the server closes it. */
final class HttpClient extends Client {
    /** A server that fails now and then must not stop the load, and one that always does must. */
    private static final int GREETING_TRIES = 3;

    private final HttpExchange exchange;
    private final MemorySegment request;
    private final MemorySegment receiveBuffer;
    private final long requestsPerConnection;
    private final ResponseReader reader;

    private int greetingTriesLeft;
    private boolean inFlight;
    /** Whether the connection was open before that request began, so that the server may have taken it for idle. */
    private boolean wasIdle;

    private long unsentBytes;
    /** The responses of the present connection, or of the last if there is none. */
    private long responses;
    /** The {@link #error} of an answer that has not been taken. */
    private @Nullable String answer;

    private HttpClient(
            Sockets sockets,
            int token,
            LoadSpec spec,
            HttpExchange exchange,
            MemorySegment request,
            MemorySegment buffer) {
        super(sockets, token, false);
        this.exchange = exchange;
        this.request = request;
        this.receiveBuffer = buffer;
        this.requestsPerConnection = spec.requestsPerConnection();
        this.reader = new ResponseReader(exchange.method);
    }

    /** One thread's connections. */
    static Client[] allOf(LoadSpec spec, Sockets sockets, HttpExchange exchange, Arena arena) {
        MemorySegment request = arena.allocateFrom(JAVA_BYTE, exchange.requestTo(sockets.target));
        MemorySegment buffer = arena.allocate(BytePattern.MAX_SPAN_BYTES);
        return IntStream.range(0, spec.connections())
                .mapToObj(token -> new HttpClient(sockets, token, spec, exchange, request, buffer))
                .toArray(Client[]::new);
    }

    @Override
    void greet() throws IOException {
        greetingTriesLeft = GREETING_TRIES;
        flush();
    }

    @Override
    boolean isGreeted() {
        return greetingTriesLeft == 0;
    }

    @Override
    void flush() throws IOException {
        boolean begins = !inFlight && answer == null && (answered < queued || !isGreeted());
        wasIdle = begins ? fd != NO_SOCKET : wasIdle;
        // A connection that was of use is replaced at once, so that the server keeps as many as it was given.
        if (fd == NO_SOCKET && (begins || responses > 0)) {
            connect();
            responses = 0;
        }
        if (begins) {
            inFlight = true;
            unsentBytes = request.byteSize();
        }
        while (unsentBytes > 0 && !socketFull) {
            long sent = checked(sockets.send(fd, request.address() + request.byteSize() - unsentBytes, unsentBytes));
            // After any other error an event follows, and the read that it causes finds the end of the stream.
            socketFull = sent < 0;
            unsentBytes -= Math.max(sent, 0);
        }
    }

    @Override
    int receive(int most) throws IOException {
        int length = fd == NO_SOCKET ? -EAGAIN : (int) checked(Sockets.receive(fd, receiveBuffer.address(), most));
        if (length == -EAGAIN) {
            return 0;
        }
        boolean ended = length <= 0;
        if (!inFlight || (ended && wasIdle && reader.isEmpty())) {
            // The server has given up an idle connection, perhaps as a request was on its way. That one is sent again.
            disconnect();
            return 0;
        }
        reader.append(receiveBuffer, Math.max(length, 0));
        takeResponse(ended);
        return Math.max(length, 0);
    }

    @Override
    boolean hasAnswer() {
        return answer != null;
    }

    @Override
    String error() {
        return Objects.requireNonNull(answer);
    }

    @Override
    long takeAnswer() {
        answer = null;
        return super.takeAnswer();
    }

    private void takeResponse(boolean ended) throws IOException {
        try {
            ResponseReader.Response response = reader.poll(ended);
            if (response != null) {
                responses++;
                boolean reusable = response.keepsConnection() && unsentBytes == 0 && responses < requestsPerConnection;
                finish(exchange.errorIn(response), reusable && !ended);
            } else if (ended) {
                finish("closed a connection " + (reader.isEmpty() ? "without a reply" : "in mid-reply"), false);
            }
        } catch (HttpException e) {
            finish("sent a reply that is not HTTP/1.1 (" + e.getMessage() + ")", false);
        }
    }

    private void finish(String error, boolean keepsConnection) throws IOException {
        inFlight = false;
        if (!keepsConnection) {
            disconnect();
        }
        if (isGreeted()) {
            answer = error;
        } else if (error.isEmpty()) {
            greetingTriesLeft = 0;
        } else if (--greetingTriesLeft == 0) {
            throw new IOException("the server " + error);
        }
    }

    private void disconnect() {
        close();
        reader.clear();
        inFlight = false;
        unsentBytes = 0;
    }

    private long checked(long result) throws IOException {
        if (result == -ECONNREFUSED) {
            throw new IOException("nothing listens on " + sockets.target);
        }
        return result;
    }
}
