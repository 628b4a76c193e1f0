package dev.ringpoll.experiments.serve;

import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.TimeUnit;

/** One HTTP connection. Responses collect until the input runs dry, so pipelined requests share one write. */
final class HttpSession {
    static final int OUTPUT_BYTES = 2048;

    private static final int LINGER_MILLIS = 2000;
    private static final String TEXT = "Hello, world!\n";
    private static final byte[] BODY = ascii(TEXT);
    private static final byte[] OK = okHead("");
    private static final byte[] OK_KEEPING = okHead("Connection: keep-alive\r\n");
    private static final byte[] OK_CLOSING = okHead("Connection: close\r\n");
    private static final byte[] CONTINUE = ascii("HTTP/1.1 100 Continue\r\n\r\n");

    private final Handler handler;
    private final Connection connection;
    private final byte[] input;
    private final byte[] output = new byte[OUTPUT_BYTES];
    private final HttpHead head;
    private int outputLength;

    /** Unparsed input is {@code [position, limit)}. */
    private int position;

    private int limit;

    /** The last line read, without its line break. */
    private int lineStart;

    private int lineEnd;

    /** How many more bytes of lines the current head, chunk header or trailer may have. */
    private int lineBudget;

    HttpSession(Handler handler, Connection connection, int inputBytes) {
        this.handler = handler;
        this.connection = connection;
        input = new byte[inputBytes];
        head = new HttpHead(input);
    }

    void serve() throws IOException {
        try {
            while (readHead() && skipBody()) {
                respond();
                if (!head.keepsAlive()) {
                    finish();
                    return;
                }
            }
        } catch (HttpRefusal refusal) {
            append(refusal.response());
            finish();
        }
    }

    /** Like every reading method here, returns false at the end of the stream. */
    private boolean readHead() throws IOException, HttpRefusal {
        lineBudget = input.length;
        do {
            if (!readLine()) {
                return false;
            }
        } while (lineStart == lineEnd);
        head.parseRequestLine(lineStart, lineEnd);
        while (readLine()) {
            if (lineStart == lineEnd) {
                head.finish();
                return true;
            }
            head.parseField(lineStart, lineEnd);
        }
        return false;
    }

    private boolean skipBody() throws IOException, HttpRefusal {
        if (head.expectsContinue) {
            append(CONTINUE);
        }
        return head.chunked ? skipChunks() : skip(head.contentLength);
    }

    private boolean skipChunks() throws IOException, HttpRefusal {
        long total = 0;
        while (true) {
            lineBudget = input.length;
            if (!readLine()) {
                return false;
            }
            long size = head.parseChunkSize(lineStart, lineEnd);
            if (size == 0) {
                return skipTrailer();
            }
            total += size;
            HttpHead.checkBodySize(total);
            if (!skip(size) || !readLine()) {
                return false;
            }
            if (lineStart != lineEnd) {
                throw HttpRefusal.malformed("A chunk is longer than its size");
            }
        }
    }

    private boolean skipTrailer() throws IOException, HttpRefusal {
        while (readLine()) {
            if (lineStart == lineEnd) {
                return true;
            }
        }
        return false;
    }

    private void respond() throws IOException {
        handler.work();
        append(!head.keepsAlive() ? OK_CLOSING : head.http10 ? OK_KEEPING : OK);
        if (!head.headMethod) {
            append(BODY);
        }
    }

    private boolean readLine() throws IOException, HttpRefusal {
        int scanned = 0;
        while (true) {
            int newline = head.indexOf('\n', position + scanned, limit);
            scanned = newline - position;
            if (scanned >= lineBudget) {
                throw new HttpRefusal(
                        "431 Request Header Fields Too Large", "A request's head may hold " + input.length + " bytes");
            }
            if (newline < limit) {
                lineBudget -= scanned + 1;
                lineStart = position;
                lineEnd = newline > position && input[newline - 1] == '\r' ? newline - 1 : newline;
                position = newline + 1;
                return true;
            }
            if (!fill()) {
                return false;
            }
        }
    }

    private boolean skip(long bytes) throws IOException {
        long left = Math.max(bytes, 0);
        while (left > limit - position) {
            left -= limit - position;
            position = limit;
            if (!fill()) {
                return false;
            }
        }
        position += (int) left;
        return true;
    }

    private boolean fill() throws IOException {
        flush();
        System.arraycopy(input, position, input, 0, limit - position);
        limit -= position;
        position = 0;
        while (true) {
            try {
                handler.moveDeadline(connection);
                int length = connection.read(input, limit, input.length - limit);
                limit += Math.max(length, 0);
                return length >= 0;
            } catch (SocketTimeoutException _) {
                handler.timeouts.increment();
            }
        }
    }

    private void append(byte[] bytes) throws IOException {
        if (outputLength + bytes.length > output.length) {
            flush();
        }
        System.arraycopy(bytes, 0, output, outputLength, bytes.length);
        outputLength += bytes.length;
    }

    private void flush() throws IOException {
        if (outputLength > 0) {
            connection.write(output, outputLength);
            outputLength = 0;
        }
    }

    /** Closing with unread input resets the connection, which can cost the client our last response. */
    private void finish() throws IOException {
        flush();
        connection.shutdownOutput();
        long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(LINGER_MILLIS);
        do {
            connection.limitNextRead(LINGER_MILLIS);
        } while (connection.read(input, 0, input.length) >= 0 && System.nanoTime() - end < 0);
    }

    private static byte[] okHead(String extraField) {
        return ascii("HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\nContent-Length: " + TEXT.length() + "\r\n"
                + extraField + "\r\n");
    }

    private static byte[] ascii(String text) {
        return text.getBytes(StandardCharsets.US_ASCII);
    }
}
