package dev.ringpoll.conformance;

import com.sun.management.UnixOperatingSystemMXBean;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the kernel says about this process. */
final class Proc {
    private static final Path TASKS = Path.of("/proc/self/task");

    private static final Path DESCRIPTORS = Path.of("/proc/self/fd");

    private Proc() {}

    /** Sockets, pipes, rings, epoll instances and eventfds; not files, which the JVM opens when it likes. */
    static long descriptors() {
        return list(DESCRIPTORS).stream().filter(fd -> !target(fd).isAbsolute()).count();
    }

    /** The files in which the kernel describes each ring. */
    static Set<Path> rings() {
        return list(DESCRIPTORS).stream()
                .filter(fd -> target(fd).toString().contains("io_uring"))
                .map(fd -> Path.of("/proc/self/fdinfo").resolve(fd.getFileName()))
                .collect(Collectors.toSet());
    }

    private static Path target(Path descriptor) {
        try {
            return Files.readSymbolicLink(descriptor);
        } catch (IOException closedMeanwhile) {
            return descriptor;
        }
    }

    static long descriptorLimit() {
        return ((UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getMaxFileDescriptorCount();
    }

    static long ringMappings() {
        return read(Path.of("/proc/self/maps"))
                .lines()
                .filter(line -> line.contains("io_uring"))
                .count();
    }

    /** The /proc folders of threads whose name starts with one of the prefixes. The kernel keeps 15 characters. */
    static Set<Path> threads(String... prefixes) {
        return list(TASKS).stream()
                .filter(task -> Arrays.stream(prefixes).anyMatch(name(task)::startsWith))
                .collect(Collectors.toCollection(HashSet::new));
    }

    /** From JDK 26 a long name loses its middle, not its end: "ringpol..onitor". This gives JDK 25's form. */
    private static String name(Path task) {
        return read(task.resolve("comm"))
                .replace("ringpol..onitor", "ringpoll-monito")
                .replaceFirst("^ringpol\\.\\..*ssuer", "ringpoll-issuer")
                .replaceFirst("^ringpol\\.\\..*les-\\d+", "ringpoll-files-")
                .replaceFirst("^ringpol\\.\\..*-\\d+", "ringpoll-carrie");
    }

    static Set<Path> runtimeThreads() {
        return threads("ringpoll-", "iou-");
    }

    static Duration cpu(Set<Path> threads) {
        return Duration.ofNanos(sumOfSchedstat(threads, 0));
    }

    static long timesScheduled(Set<Path> threads) {
        return sumOfSchedstat(threads, 2);
    }

    /** Tasks of the whole machine that count as waiting for I/O at this moment. */
    static long tasksInIowait() {
        return field(Path.of("/proc/stat"), "procs_blocked");
    }

    static long field(Path file, String name) {
        return read(file)
                .lines()
                .filter(line -> line.startsWith(name))
                .mapToLong(line -> Long.parseLong(line.split("\\s+", -1)[1]))
                .findFirst()
                .orElse(-1);
    }

    static boolean kernelAtLeast(int major, int minor) {
        String[] parts = System.getProperty("os.version").split("\\D+", -1);
        return Integer.parseInt(parts[0]) * 1000 + Integer.parseInt(parts[1]) >= major * 1000 + minor;
    }

    static List<Path> list(Path folder) {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Empty when the thread or process has ended. */
    static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException ended) {
            return "";
        }
    }

    private static long sumOfSchedstat(Set<Path> threads, int column) {
        return threads.stream()
                .map(task -> read(task.resolve("schedstat")).strip())
                .filter(line -> !line.isEmpty())
                .mapToLong(line -> Long.parseLong(line.split(" ", -1)[column]))
                .sum();
    }
}
