package dev.ringpoll.experiments.cli;

import dev.ringpoll.experiments.measure.Bench;
import dev.ringpoll.experiments.remote.HostConnection;
import dev.ringpoll.experiments.results.Environment;
import org.jspecify.annotations.Nullable;

/**
 * The one or two hosts that a command measures on.
 *
 * @param flags those that choose them again, each after a space
 */
record Testbed(
        Bench bench,
        Environment environment,
        String flags,
        @Nullable HostConnection connection) implements AutoCloseable {
    @Override
    public void close() {
        if (connection != null) {
            connection.close();
        }
    }
}
