package dev.ringpoll.experiments.files;

import dev.ringpoll.IoRuntime;
import dev.ringpoll.experiments.load.BytePattern;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.experiments.serve.Network;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.LongAdder;

/** Threads that read random blocks of the {@link DataFile} and check them, until the process ends. */
public final class RandomReads {
    private final Source source;
    private final int payloadBytes;
    private final boolean checksBytes;
    private final BytePattern expected = DataFile.contents(Arena.ofAuto());
    private final LongAdder completed = new LongAdder();

    /** A contestant's positional read. */
    interface Source {
        int readAt(ByteBuffer into, long position) throws IOException;
    }

    RandomReads(Source source, Settings settings) {
        this.source = source;
        payloadBytes = payloadBytes(settings);
        checksBytes = !settings.isOn(Setting.UNCHECKED);
    }

    public static void check(Settings settings) {
        int payloadBytes = payloadBytes(settings);
        if (payloadBytes > BytePattern.MAX_SPAN_BYTES) {
            throw new IllegalArgumentException(
                    "--payload: a file read may have up to " + BytePattern.MAX_SPAN_BYTES + " bytes");
        }
        if (settings.isOn(Setting.DIRECT) && payloadBytes % DataFile.BLOCK_BYTES != 0) {
            throw new IllegalArgumentException("--payload: O_DIRECT needs a multiple of " + DataFile.BLOCK_BYTES);
        }
    }

    public static RandomReads start(Network contestant, Path file, Settings settings, long seed) throws IOException {
        OpenOption[] options = DataFile.options(settings.isOn(Setting.DIRECT));
        IoRuntime io = contestant.runtime();
        Source source = io != null ? io.open(file, options)::readAt : FileChannel.open(file, options)::read;
        RandomReads reads = new RandomReads(source, settings);
        SplittableRandom seeds = new SplittableRandom(seed);
        for (int i = 0; i < settings.number(Setting.DEPTH); i++) {
            SplittableRandom random = seeds.split();
            contestant.threads().newThread(() -> reads.readForever(random)).start();
        }
        return reads;
    }

    public long completed() {
        return completed.sum();
    }

    public static int payloadBytes(Settings settings) {
        return settings.number(Setting.PAYLOAD, DataFile.BLOCK_BYTES);
    }

    private void readForever(SplittableRandom random) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment memory = arena.allocate(payloadBytes, DataFile.BLOCK_BYTES);
            ByteBuffer buffer = memory.asByteBuffer();
            while (true) {
                readAndCheck(memory, buffer, random.nextLong(DataFile.BYTES / payloadBytes) * payloadBytes);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void readAndCheck(MemorySegment memory, ByteBuffer buffer, long position) throws IOException {
        int length = source.readAt(buffer.clear(), position);
        if (length != payloadBytes) {
            throw new IOException("a read at " + position + " gave " + length + " of " + payloadBytes + " bytes");
        }
        long wrong = checksBytes ? expected.mismatch(position, memory, 0, length) : -1;
        if (wrong >= 0) {
            throw new IOException("a read gave a wrong byte at position " + (position + wrong));
        }
        completed.increment();
    }
}
