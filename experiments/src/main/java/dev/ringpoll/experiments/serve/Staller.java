package dev.ringpoll.experiments.serve;

import dev.ringpoll.experiments.host.Kernel;
import dev.ringpoll.experiments.host.ScratchFile;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileChannel;
import java.util.Map;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.SynchronizedHistogram;

/** A badly behaved neighbour of the handlers: at a fixed period, one of the server's threads holds its carrier. */
final class Staller implements Closeable {
    /** Only their median is reported, since the process may be stopped in the middle of a stall. */
    private final Histogram lengthsNanos = new SynchronizedHistogram(3);

    private final Thread timer;

    private Staller(Stall stall, long periodNanos, ThreadFactory threads) {
        timer = Thread.ofPlatform().name("staller").daemon().unstarted(() -> repeat(stall, periodNanos, threads));
    }

    static Staller start(Settings settings, ThreadFactory threads) throws IOException {
        long nanos = TimeUnit.MILLISECONDS.toNanos(settings.number(Setting.STALL_MS));
        Stall stall = switch (settings.text(Setting.STALL)) {
            case "sleep" -> () -> Kernel.sleepInNativeCall(nanos);
            case "fsync" -> new Fsync(ScratchFile.create().channel(), nanos);
            default -> () -> Kernel.spin(nanos);
        };
        Staller staller =
                new Staller(stall, TimeUnit.MILLISECONDS.toNanos(ServerRules.stallPeriodMillis(settings)), threads);
        staller.timer.start();
        return staller;
    }

    Map<String, Long> counters() {
        return Map.of(
                "stalls", lengthsNanos.getTotalCount(), "median_stall_nanos", lengthsNanos.getValueAtPercentile(50));
    }

    private void repeat(Stall stall, long periodNanos, ThreadFactory threads) {
        try (stall) {
            while (!Thread.currentThread().isInterrupted()) {
                long next = System.nanoTime() + periodNanos;
                stall.prepare();
                Thread holder = threads.newThread(() -> holdAndCount(stall));
                holder.start();
                holder.join();
                TimeUnit.NANOSECONDS.sleep(next - System.nanoTime());
            }
        } catch (InterruptedException | ClosedByInterruptException _) {
            // The server is closing.
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void holdAndCount(Stall stall) {
        long start = System.nanoTime();
        try {
            stall.hold();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        lengthsNanos.recordValue(System.nanoTime() - start);
    }

    @Override
    public void close() {
        timer.interrupt();
    }

    private interface Stall extends Closeable {
        /** Runs on the timer's thread. */
        default void prepare() throws IOException {}

        /** Runs on one of the server's threads. */
        void hold() throws IOException;

        @Override
        default void close() throws IOException {}
    }

    /** An fsync takes as long as the disk needs, so the dirty bytes are adjusted until it takes the time asked for. */
    private static final class Fsync implements Stall {
        private static final int CHUNK_BYTES = 64 << 10;
        private static final int MOST_CHUNKS = 4096;

        private final FileChannel file;
        private final long targetNanos;
        private final ByteBuffer chunk = ByteBuffer.allocateDirect(CHUNK_BYTES);
        private double chunks = 32;
        private boolean lastWasLong;

        Fsync(FileChannel file, long targetNanos) {
            this.file = file;
            this.targetNanos = targetNanos;
        }

        @Override
        public void prepare() throws IOException {
            for (long i = 0; i < Math.round(chunks); i++) {
                file.write(chunk.clear(), i * CHUNK_BYTES);
            }
        }

        @Override
        public void hold() throws IOException {
            long start = System.nanoTime();
            file.force(true);
            double correction = Math.clamp((double) targetNanos / (System.nanoTime() - start), 0.5, 4);
            // One that is far too long may have spanned a stop of the process, so it takes two in a row.
            if (correction > 0.8 || lastWasLong) {
                chunks = Math.clamp(chunks * correction, 1, MOST_CHUNKS);
            }
            lastWasLong = correction <= 0.8;
        }

        @Override
        public void close() throws IOException {
            file.close();
        }
    }
}
