package dev.ringpoll.conformance;

import static java.nio.file.StandardOpenOption.READ;

import dev.ringpoll.FD;
import dev.ringpoll.FileOption;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;

/** Runtime threads that keep reading and checking blocks of a file from its device. */
final class DirectReads implements AutoCloseable {
    private static final int BLOCK_BYTES = 4096;
    private static final int BLOCKS = 256;

    private final LongAdder count = new LongAdder();
    private final List<Task<Void>> readers;
    private volatile boolean stopped;

    DirectReads(RuntimeFixture fixture, int threads) throws IOException {
        Path path = Files.write(fixture.folder().resolve("blocks"), Bytes.at(0, BLOCKS * BLOCK_BYTES));
        FD file = fixture.keep(fixture.io.open(path, READ, FileOption.DIRECT));
        readers = IntStream.range(0, threads)
                .mapToObj(seed -> fixture.run(() -> read(file, new SplittableRandom(seed))))
                .toList();
    }

    /** Waits for this many more reads. */
    void await(int reads) {
        long goal = count.sum() + reads;
        Wait.until(
                "the file is read",
                () -> count.sum() >= goal || readers.stream().anyMatch(Task::isDone));
    }

    @Override
    public void close() {
        stopped = true;
        Task.joinAll(readers);
    }

    private void read(FD file, SplittableRandom random) throws IOException {
        for (ByteBuffer block = ByteBuffer.allocate(BLOCK_BYTES); !stopped; count.increment()) {
            long position = (long) BLOCK_BYTES * random.nextInt(BLOCKS);
            file.readAt(block.clear(), position);
            Bytes.check(position, block.array());
        }
    }
}
