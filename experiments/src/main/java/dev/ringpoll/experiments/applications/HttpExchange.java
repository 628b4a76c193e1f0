package dev.ringpoll.experiments.applications;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.EOFException;
import java.io.IOException;
import java.net.Socket;

/** A GET whose answer is its path. It parses next to nothing, so that it stays ahead of the server that it loads. */
final class HttpExchange implements Exchange {
    private static final String END_OF_HEAD = "\r\n\r\n";

    private final Socket socket;
    private final byte[] buffer = new byte[1024];

    HttpExchange(Socket socket) {
        this.socket = socket;
    }

    @Override
    public void perform(long number) throws IOException {
        String path = "/items/" + number;
        String request = "GET " + path + " HTTP/1.1\r\nHost: localhost" + END_OF_HEAD;
        socket.getOutputStream().write(request.getBytes(US_ASCII));
        String answer = "";
        int headLength = -1;
        while (headLength < 0 || answer.length() < headLength + END_OF_HEAD.length() + path.length()) {
            int count = socket.getInputStream().read(buffer);
            if (count < 0) {
                throw new EOFException("the server closed the connection after '" + answer + "'");
            }
            answer += new String(buffer, 0, count, US_ASCII);
            headLength = answer.indexOf(END_OF_HEAD);
        }
        Exchange.expect("HTTP/1.1 200 OK", answer.substring(0, answer.indexOf('\r')));
        Exchange.expect(path, answer.substring(headLength + END_OF_HEAD.length()));
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
