package dev.ringpoll.experiments.applications;

import java.io.IOException;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** One caller's connection, and the operation that it repeats. */
public interface Exchange extends AutoCloseable {
    @FunctionalInterface
    interface Opener {
        Exchange open(int caller) throws IOException, SQLException;
    }

    /**
     * Makes one round trip, and checks the answer.
     *
     * @param number counts this connection's operations from 0, and makes each answer differ from the last
     */
    void perform(long number) throws IOException, SQLException;

    @Override
    void close() throws IOException, SQLException;

    static void expect(String expected, @Nullable String answer) throws IOException {
        if (!expected.equals(answer)) {
            throw new IOException("a wrong answer came: '" + answer + "' in place of '" + expected + "'");
        }
    }
}
