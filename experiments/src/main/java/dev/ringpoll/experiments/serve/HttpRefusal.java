package dev.ringpoll.experiments.serve;

import java.nio.charset.StandardCharsets;

/** A request that gets an error response. The connection then closes, since the next request's start is unknown. */
final class HttpRefusal extends Exception {
    private final String status;

    HttpRefusal(String status, String reason) {
        super(reason, null, false, false);
        this.status = status;
    }

    static HttpRefusal malformed(String reason) {
        return new HttpRefusal("400 Bad Request", reason);
    }

    byte[] response() {
        String body = getMessage() + "\n";
        return ("HTTP/1.1 " + status + "\r\nContent-Type: text/plain\r\nContent-Length: " + body.length()
                        + "\r\nConnection: close\r\n\r\n" + body)
                .getBytes(StandardCharsets.US_ASCII);
    }
}
