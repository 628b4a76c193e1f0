package dev.ringpoll.experiments.soak;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.ringpoll.FD;
import dev.ringpoll.IoRuntime;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.SplittableRandom;

/** One temporary file of a soak test. Random bytes are written at random places, synced and read back. */
final class FileSession {
    private static final int ROUNDS = 20;
    private static final int LARGEST_BYTES = 16 << 10;

    private FileSession() {}

    static void run(IoRuntime io, Churn.Counts counts) throws IOException {
        SplittableRandom random = new SplittableRandom();
        try (FD file = io.open(Files.createTempFile("ringpoll-soak", null), READ, WRITE, DELETE_ON_CLOSE)) {
            for (int round = 0; round < ROUNDS; round++) {
                byte[] written = new byte[random.nextInt(1, LARGEST_BYTES)];
                random.nextBytes(written);
                long position = random.nextInt(LARGEST_BYTES);
                file.writeAt(written, 0, written.length, position);
                file.sync();
                counts.syncs.increment();
                byte[] read = new byte[written.length];
                if (file.readAt(read, 0, read.length, position) != read.length || !Arrays.equals(written, read)) {
                    throw new IOException(written.length + " bytes at " + position + " of a file came back wrong");
                }
            }
        }
    }
}
