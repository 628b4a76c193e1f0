package dev.ringpoll.experiments.serve;

/** What a request's head says about its framing, parsed line by line in place. Reused for each request. */
final class HttpHead {
    static final long MAX_BODY_BYTES = 16 << 20;

    private final byte[] input;

    boolean headMethod;
    boolean http10;
    boolean chunked;
    boolean expectsContinue;
    /** -1 if the request names none. */
    long contentLength;

    private boolean asksToClose;
    private boolean asksToKeep;
    private int hosts;

    HttpHead(byte[] input) {
        this.input = input;
    }

    boolean keepsAlive() {
        return !asksToClose && (asksToKeep || !http10);
    }

    void parseRequestLine(int from, int to) throws HttpRefusal {
        int methodEnd = endOfToken(from, to);
        int targetEnd = methodEnd + 1;
        while (targetEnd < to && (input[targetEnd] & 0xff) > ' ' && input[targetEnd] != 0x7f) {
            targetEnd++;
        }
        if (methodEnd == from
                || targetEnd == methodEnd + 1
                || targetEnd >= to
                || input[methodEnd] != ' '
                || input[targetEnd] != ' ') {
            throw HttpRefusal.malformed("The request line is not METHOD TARGET HTTP/1.1");
        }
        http10 = is(targetEnd + 1, to, "http/1.0");
        if (!http10 && !is(targetEnd + 1, to, "http/1.1")) {
            throw to - targetEnd == " http/x.y".length() && is(targetEnd + 1, to - 3, "http/")
                    ? new HttpRefusal("505 HTTP Version Not Supported", "Use HTTP/1.1 or HTTP/1.0")
                    : HttpRefusal.malformed("The request line does not end in HTTP/1.1");
        }
        if (is(from, methodEnd, "connect")) {
            throw new HttpRefusal("501 Not Implemented", "This server is not a proxy");
        }
        headMethod = is(from, methodEnd, "head");
        chunked = false;
        expectsContinue = false;
        asksToClose = false;
        asksToKeep = false;
        contentLength = -1;
        hosts = 0;
    }

    void parseField(int from, int to) throws HttpRefusal {
        int colon = endOfToken(from, to);
        if (colon == from || colon == to || input[colon] != ':') {
            throw HttpRefusal.malformed("A header line is not NAME: VALUE");
        }
        for (int i = colon + 1; i < to; i++) {
            if (input[i] == 0 || input[i] == '\r') {
                throw HttpRefusal.malformed("A header value holds a control character");
            }
        }
        int start = skipBlanks(colon + 1, to);
        int end = trimBlanks(start, to);
        if (is(from, colon, "host")) {
            hosts++;
        } else if (is(from, colon, "content-length")) {
            long length = parseLength(start, end, 10);
            if (contentLength >= 0 && contentLength != length) {
                throw HttpRefusal.malformed("Content-Length is given twice, with different values");
            }
            contentLength = length;
        } else if (is(from, colon, "transfer-encoding")) {
            if (chunked || !is(start, end, "chunked")) {
                throw new HttpRefusal("501 Not Implemented", "The only transfer encoding is chunked");
            }
            chunked = true;
        } else if (is(from, colon, "connection")) {
            asksToClose |= lists(start, end, "close");
            asksToKeep |= lists(start, end, "keep-alive");
        } else if (is(from, colon, "expect")) {
            expectsContinue = !http10 && is(start, end, "100-continue");
        }
    }

    void finish() throws HttpRefusal {
        if (hosts > 1 || (hosts == 0 && !http10)) {
            throw HttpRefusal.malformed("A request needs exactly one Host header");
        }
        if (chunked && (contentLength >= 0 || http10)) {
            throw HttpRefusal.malformed("Transfer-Encoding goes with neither Content-Length nor HTTP/1.0");
        }
    }

    long parseChunkSize(int from, int to) throws HttpRefusal {
        return parseLength(from, trimBlanks(from, indexOf(';', from, to)), 16);
    }

    static void checkBodySize(long bytes) throws HttpRefusal {
        if (bytes > MAX_BODY_BYTES) {
            throw new HttpRefusal("413 Content Too Large", "A body may hold " + MAX_BODY_BYTES + " bytes");
        }
    }

    /** Returns {@code to} if the character is absent. */
    int indexOf(char wanted, int from, int to) {
        int i = from;
        while (i < to && input[i] != wanted) {
            i++;
        }
        return i;
    }

    private long parseLength(int from, int to, int radix) throws HttpRefusal {
        if (from == to) {
            throw HttpRefusal.malformed("A length is empty");
        }
        long length = 0;
        for (int i = from; i < to; i++) {
            int digit = Character.digit(input[i] & 0xff, radix);
            if (digit < 0) {
                throw HttpRefusal.malformed("A length is not a number");
            }
            length = length * radix + digit;
            checkBodySize(length);
        }
        return length;
    }

    private boolean lists(int from, int to, String lowerCase) {
        int item = from;
        while (item < to) {
            int comma = indexOf(',', item, to);
            int start = skipBlanks(item, comma);
            if (is(start, trimBlanks(start, comma), lowerCase)) {
                return true;
            }
            item = comma + 1;
        }
        return false;
    }

    private boolean is(int from, int to, String lowerCase) {
        if (to - from != lowerCase.length()) {
            return false;
        }
        for (int i = from; i < to; i++) {
            if (Character.toLowerCase(input[i] & 0xff) != lowerCase.charAt(i - from)) {
                return false;
            }
        }
        return true;
    }

    private int endOfToken(int from, int to) {
        int i = from;
        while (i < to && isTokenCharacter(input[i])) {
            i++;
        }
        return i;
    }

    private static boolean isTokenCharacter(byte c) {
        return c > 0 && (Character.isLetterOrDigit(c) || "-!#$%&'*+.^_`|~".indexOf(c) >= 0);
    }

    private int skipBlanks(int from, int to) {
        int i = from;
        while (i < to && (input[i] == ' ' || input[i] == '\t')) {
            i++;
        }
        return i;
    }

    private int trimBlanks(int from, int to) {
        int i = to;
        while (i > from && (input[i - 1] == ' ' || input[i - 1] == '\t')) {
            i--;
        }
        return i;
    }
}
