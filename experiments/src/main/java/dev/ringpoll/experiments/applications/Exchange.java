package dev.ringpoll.experiments.applications;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.EOFException;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Jedis;

/** One caller's connection, and the round trip that it repeats and checks. */
public record Exchange(AutoCloseable connection, RoundTrip roundTrip) {
    private static final int ECHO_BYTES = 128;
    private static final String END_OF_HEAD = "\r\n\r\n";

    public interface Opener {
        Exchange open(int caller) throws IOException, SQLException;
    }

    interface RoundTrip {
        /** @param number counts this connection's round trips from 0, and makes each answer differ from the last */
        void make(long number) throws IOException, SQLException;
    }

    static Exchange echo(Socket socket) {
        byte[] sent = new byte[ECHO_BYTES];
        byte[] received = new byte[ECHO_BYTES];
        return new Exchange(socket, number -> {
            ByteBuffer.wrap(sent).putLong(0, number).putLong(ECHO_BYTES - Long.BYTES, ~number);
            socket.getOutputStream().write(sent);
            int count = socket.getInputStream().readNBytes(received, 0, ECHO_BYTES);
            if (count < ECHO_BYTES || !Arrays.equals(sent, received)) {
                throw new IOException("the echo of request " + number + " was cut short or changed");
            }
        });
    }

    /** A GET whose answer is its path. It parses next to nothing, so that it stays ahead of the server that it loads. */
    static Exchange get(Socket socket) {
        byte[] buffer = new byte[1024];
        return new Exchange(socket, number -> {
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
            expect("HTTP/1.1 200 OK", answer.substring(0, answer.indexOf('\r')));
            expect(path, answer.substring(headLength + END_OF_HEAD.length()));
        });
    }

    /** Sets a key of the caller's own and gets it back, by turns. */
    static Exchange setAndGet(Jedis jedis, int caller) {
        String key = "caller:" + caller;
        String filling = key + "x".repeat(100);
        return new Exchange(jedis, number -> {
            if (number % 2 == 0) {
                expect("OK", jedis.set(key, filling + number));
            } else {
                expect(filling + (number - 1), jedis.get(key));
            }
        });
    }

    /** Selects one row by its key, with a prepared statement. */
    static Exchange select(Connection connection) throws SQLException {
        PreparedStatement select = connection.prepareStatement("select name from items where id = ?");
        return new Exchange(connection, number -> {
            int id = (int) (number % Postgres.ITEMS) + 1;
            select.setInt(1, id);
            try (ResultSet rows = select.executeQuery()) {
                expect("item " + id, rows.next() ? rows.getString(1) : null);
            }
        });
    }

    private static void expect(String expected, @Nullable String answer) throws IOException {
        if (!expected.equals(answer)) {
            throw new IOException("a wrong answer came: '" + answer + "' in place of '" + expected + "'");
        }
    }
}
