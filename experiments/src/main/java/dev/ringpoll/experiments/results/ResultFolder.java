package dev.ringpoll.experiments.results;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ringpoll.experiments.profile.Stacks;
import java.io.Closeable;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * A result folder that this process alone writes.
 *
 * <p>Every file is replaced in one step, and a run's logs are written before its row and its row before the manifest
 * counts it. So the folder is readable whenever the process dies.
 */
public final class ResultFolder implements Closeable {
    private static final String LOCK = ".lock";

    private final Path folder;
    private final FileChannel lock;
    private ResultsCsv csv;
    private Manifest manifest;

    private ResultFolder(Path folder, FileChannel lock, Manifest manifest, List<Run> runs) {
        this.folder = folder;
        this.lock = lock;
        this.manifest = manifest;
        this.csv = new ResultsCsv(runs);
    }

    /** Makes a folder named after the time, with a suffix if another run took that name. */
    public static Path newTimestamped(Path parent, LocalDateTime now) throws IOException {
        String name =
                DateTimeFormatter.ofPattern("uuuuMMdd-HHmmss", Locale.ROOT).format(now);
        Files.createDirectories(parent);
        for (int attempt = 1; ; attempt++) {
            try {
                return Files.createDirectory(parent.resolve(attempt == 1 ? name : name + "-" + attempt));
            } catch (FileAlreadyExistsException taken) {
                // The next suffix may be free.
            }
        }
    }

    /** Starts results in a folder that is missing or empty. */
    public static ResultFolder create(Path folder, Manifest manifest) throws IOException {
        if (Files.exists(folder) && !Files.isDirectory(folder)) {
            throw new ResultFolderException(folder, "is a file; give --out a new or empty folder");
        }
        Files.createDirectories(folder);
        requireEmpty(folder);
        FileChannel lock = lock(folder);
        try {
            requireEmpty(folder);
            var created = new ResultFolder(folder, lock, manifest, List.of());
            created.save();
            return created;
        } catch (IOException e) {
            lock.close();
            throw e;
        }
    }

    public static ResultFolder resume(Path folder) throws IOException {
        // Read before locking too, so that a folder that is not ours gets no lock file.
        Results.read(folder);
        FileChannel lock = lock(folder);
        try {
            Results stored = Results.read(folder);
            if (!stored.warnings().isEmpty()) {
                throw new ResultFolderException(
                        folder, "cannot be resumed. " + stored.warnings().getFirst());
            }
            return new ResultFolder(folder, lock, stored.manifest(), stored.runs());
        } catch (IOException e) {
            lock.close();
            throw e;
        }
    }

    public Results results() {
        return new Results(folder, manifest, csv.runs(), List.of());
    }

    public int nextRunNumber() {
        return csv.runs().size() + 1;
    }

    public void put(Manifest.Entry entry) throws IOException {
        manifest = manifest.with(entry);
        save();
    }

    /** Keeps an experiment's runs so far, but takes them out of every figure. */
    public void supersede(String experiment) throws IOException {
        csv = new ResultsCsv(csv.runs().stream()
                .map(run -> run.experiment().equals(experiment) ? run.with(Run.Status.SUPERSEDED) : run)
                .toList());
        save();
    }

    /** Stores a run, with its logs. */
    public void append(Run run, List<Histogram> latencyIntervals, @Nullable String jmhJson, @Nullable Stacks stacks)
            throws IOException {
        var metrics = new TreeMap<String, Double>();
        run.metrics().forEach((name, value) -> {
            if (Double.isFinite(value)) {
                metrics.put(name, ResultsCsv.storable(value));
            }
        });
        var logs = new RunLogs(folder, run.number());
        long samples =
                latencyIntervals.stream().mapToLong(Histogram::getTotalCount).sum();
        if (samples > 0) {
            metrics.put(Run.LATENCY_SAMPLES, (double) samples);
            logs.writeLatency(latencyIntervals);
        }
        if (stacks != null) {
            logs.writeStacks(stacks);
        }
        if (jmhJson != null) {
            logs.writeJmh(jmhJson);
        }
        csv.add(run.with(ResultsCsv.inert(run.note()), metrics));
        save();
    }

    /** Replaces a file in one step, once the new contents are on disk. */
    public static void replace(Path file, String text) throws IOException {
        replace(file, text.getBytes(UTF_8));
    }

    public static void replace(Path file, byte[] contents) throws IOException {
        Path temporary = file.resolveSibling(
                "." + file.getFileName() + "." + ProcessHandle.current().pid());
        Files.createDirectories(temporary.toAbsolutePath().getParent());
        // A stream, since Ctrl-C interrupts this thread and that would close a channel in mid-write.
        try (var out = new FileOutputStream(temporary.toFile())) {
            out.write(contents);
            out.getFD().sync();
            Files.move(temporary, file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(temporary);
        }
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }

    private void save() throws IOException {
        replace(folder.resolve(Results.CSV), csv.text());
        manifest = manifest.withRuns(csv.runs().size());
        replace(folder.resolve(Results.MANIFEST), Results.JSON.writeValueAsString(manifest));
    }

    private static void requireEmpty(Path folder) throws IOException {
        if (Files.exists(folder.resolve(Results.MANIFEST))) {
            throw new ResultFolderException(
                    folder, "already holds results; continue them with --resume, or give --out another folder");
        }
        try (Stream<Path> files = Files.list(folder)) {
            if (files.anyMatch(file -> !file.endsWith(LOCK))) {
                throw new ResultFolderException(folder, "is not empty; give --out a new or empty folder");
            }
        }
    }

    /** The kernel drops the lock with the process, so a crash leaves none behind. */
    private static FileChannel lock(Path folder) throws IOException {
        var channel = FileChannel.open(folder.resolve(LOCK), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        try {
            if (channel.tryLock() != null) {
                return channel;
            }
        } catch (OverlappingFileLockException heldByThisProcess) {
            // Refused below, like a lock of another process.
        }
        channel.close();
        throw new ResultFolderException(
                folder, "another run is writing here; wait for it to end, or use another folder");
    }
}
