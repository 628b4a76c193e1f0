package dev.ringpoll.experiments.load;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.apache.hc.core5.http.ContentLengthStrategy;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.HttpResponse;
import org.apache.hc.core5.http.HttpStatus;
import org.apache.hc.core5.http.impl.DefaultConnectionReuseStrategy;
import org.apache.hc.core5.http.impl.DefaultContentLengthStrategy;
import org.apache.hc.core5.http.impl.io.ChunkedInputStream;
import org.apache.hc.core5.http.impl.io.DefaultHttpResponseParser;
import org.apache.hc.core5.http.impl.io.SessionInputBufferImpl;
import org.apache.hc.core5.http.message.MessageSupport;
import org.apache.hc.core5.http.protocol.HttpCoreContext;
import org.jspecify.annotations.Nullable;

/** Collects the bytes of one response. HttpCore's parsers block, so each gets its part only when that may be whole. */
final class ResponseReader {
    private final String method;
    private byte[] bytes = new byte[256];
    private int length;
    /** Where the part begins that has not been parsed. */
    private int start;

    private @Nullable HttpResponse head;

    @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
    record Response(int status, byte[] body, boolean keepsConnection) {}

    ResponseReader(String method) {
        this.method = method;
    }

    boolean isEmpty() {
        return length == 0;
    }

    void clear() {
        length = 0;
        start = 0;
        head = null;
    }

    void append(MemorySegment received, int count) throws IOException {
        if (length + count > HttpExchange.MAX_BYTES) {
            throw new IOException(
                    "a response has over " + (HttpExchange.MAX_BYTES >> 20) + " MiB; ask for a smaller one");
        }
        if (length + count > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(length + count, 2 * bytes.length));
        }
        MemorySegment.copy(received, JAVA_BYTE, 0, bytes, length, count);
        length += count;
    }

    /**
     * Returns the response and forgets it, or returns null if it is not whole yet.
     *
     * @param ended whether the server has closed the connection
     */
    @Nullable
    Response poll(boolean ended) throws HttpException, IOException {
        for (int end = start + 1; head == null && end <= length; end++) {
            if (endsWithEmptyLine(end)) {
                HttpResponse parsed =
                        new DefaultHttpResponseParser().parse(new SessionInputBufferImpl(256), unparsedUpTo(end));
                head = parsed.getCode() < HttpStatus.SC_SUCCESS ? null : parsed;
                start = end;
            }
        }
        HttpResponse whole = head;
        byte[] body = whole == null ? null : bodyOf(whole, ended);
        if (whole == null || body == null) {
            return null;
        }
        clear();
        boolean keeps = DefaultConnectionReuseStrategy.INSTANCE.keepAlive(null, whole, HttpCoreContext.create());
        return new Response(whole.getCode(), body, keeps);
    }

    private byte @Nullable [] bodyOf(HttpResponse response, boolean ended) throws HttpException {
        long declared = MessageSupport.canResponseHaveBody(method, response)
                ? DefaultContentLengthStrategy.INSTANCE.determineLength(response)
                : 0;
        if (declared == ContentLengthStrategy.CHUNKED) {
            return endsWithEmptyLine(length) ? joinChunks() : null;
        }
        if (declared >= 0 && length - start > declared) {
            throw new HttpException("bytes follow its end");
        }
        return (declared < 0 ? ended : length - start == declared) ? Arrays.copyOfRange(bytes, start, length) : null;
    }

    private byte @Nullable [] joinChunks() throws HttpException {
        var buffer = new SessionInputBufferImpl(256);
        ByteArrayInputStream input = unparsedUpTo(length);
        try {
            return new ChunkedInputStream(buffer, input).readAllBytes();
        } catch (IOException e) {
            if (input.available() > 0 || buffer.hasBufferedData()) {
                throw new HttpException(String.valueOf(e.getMessage()));
            }
            // The empty line was part of the data.
            return null;
        }
    }

    private ByteArrayInputStream unparsedUpTo(int end) {
        return new ByteArrayInputStream(bytes, start, end - start);
    }

    private boolean endsWithEmptyLine(int end) {
        return end - start > 3 && bytes[end - 1] == '\n' && bytes[bytes[end - 2] == '\r' ? end - 3 : end - 2] == '\n';
    }
}
