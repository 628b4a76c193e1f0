package dev.ringpoll.conformance;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.ringpoll.FD;
import java.io.IOException;

/**
 * A runtime thread that writes and syncs a file until this is closed. Meanwhile a deferred ring polls the ring for
 * files, and with such an operation the kernel runs a ring's deferred work when its thread exits.
 */
final class FileSyncs implements AutoCloseable {
    private final Task<Void> task;
    private volatile boolean closed;

    FileSyncs(RuntimeFixture fixture) throws IOException {
        FD file = fixture.io.open(fixture.folder().resolve("synced"), CREATE_NEW, WRITE);
        task = Task.run(fixture.io.threadFactory(), () -> {
            while (!closed) {
                file.writeAt(new byte[1], 0, 1, 0);
                file.sync();
            }
        });
    }

    @Override
    public void close() {
        closed = true;
        task.get();
    }
}
