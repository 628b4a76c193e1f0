package dev.ringpoll.experiments.host;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOFunction;

/**
 * Looks at a process from outside, through {@code /proc}, without running any of its threads. A server may be a script
 * or fork workers, so CPU, memory and threads are summed over descendants too.
 *
 * @param pids the process, and then the descendants that it had at one moment
 */
public record ProcessProbe(List<Long> pids) {
    private static final int SCHEDSTAT_CPU_NANOS = 0;
    private static final int SCHEDSTAT_WAIT_NANOS = 1;
    private static final int SCHEDSTAT_RUNS = 2;
    // Indexes in /proc/PID/stat, counted from the field after the command name.
    private static final int STAT_CUTIME = 13;
    private static final int STAT_CSTIME = 14;

    public static ProcessProbe of(ProcessHandle process) {
        return new ProcessProbe(Stream.concat(Stream.of(process), process.descendants())
                .map(ProcessHandle::pid)
                .toList());
    }

    public long pid() {
        return pids.getFirst();
    }

    /** The time of a child that has ended is included through its parent, in whole clock ticks. */
    public long cpuNanos() throws IOException {
        return sum(pid -> {
            long own = Kernel.processCpuNanos(pid);
            String[] stat = Files.readString(file(pid, "stat"), ISO_8859_1)
                    .replaceFirst("(?s).*\\) ", "")
                    .split(" ", -1);
            return own
                    + (Long.parseLong(stat[STAT_CUTIME]) + Long.parseLong(stat[STAT_CSTIME]))
                            * MachineTimes.NANOS_PER_TICK;
        });
    }

    public long rssBytes() throws IOException {
        return status("VmRSS:") * 1024;
    }

    /** io_uring's workers count, since the kernel makes them threads of the process. */
    public long threads() throws IOException {
        return status("Threads:");
    }

    private List<Path> threadsNamed(String pattern) throws IOException {
        return allThreads().stream()
                .filter(thread -> readIfAlive(thread.resolve("comm")).matches(pattern))
                .toList();
    }

    /** A name has 15 characters at most: JDK 25 shortens it to "C2 CompilerThre", and later ones to "C2 Comp..hread0". */
    public List<Path> compilerThreads() throws IOException {
        return threadsNamed("C[12] Comp.*");
    }

    public long kernelWorkers() throws IOException {
        return threadsNamed("iou-.*").size();
    }

    public static long cpuNanosOf(List<Path> threads) {
        return threads.stream()
                .mapToLong(thread -> schedstat(thread, SCHEDSTAT_CPU_NANOS))
                .sum();
    }

    /** How long the threads ran, or waited for a CPU. */
    public static long runnableNanosOf(List<Path> threads) {
        return cpuNanosOf(threads)
                + threads.stream()
                        .mapToLong(thread -> schedstat(thread, SCHEDSTAT_WAIT_NANOS))
                        .sum();
    }

    /** How often each thread has been switched onto a CPU. */
    public Map<Path, Long> contextSwitches() throws IOException {
        Map<Path, Long> switches = new HashMap<>();
        for (Path thread : allThreads()) {
            switches.put(thread, schedstat(thread, SCHEDSTAT_RUNS));
        }
        return switches;
    }

    /** A thread that ended in between is missed. */
    public long contextSwitchesSince(Map<Path, Long> start) throws IOException {
        return contextSwitches().entrySet().stream()
                .mapToLong(thread -> Math.max(0, thread.getValue() - start.getOrDefault(thread.getKey(), 0L)))
                .sum();
    }

    /** Bytes that wait in the kernel, in both directions, on the established connections of a local port. */
    public long socketQueueBytes(int port) throws IOException {
        long bytes = 0;
        String localPort = ":%04X".formatted(port);
        for (Path table : List.of(file(pid(), "net/tcp"), file(pid(), "net/tcp6"))) {
            for (String line : Files.exists(table) ? Files.readAllLines(table) : List.<String>of()) {
                // slot, local address, remote address, state, tx_queue:rx_queue
                String[] fields = line.contains(localPort) ? line.strip().split(" ", 6) : new String[0];
                if (fields.length > 0 && fields[1].endsWith(localPort) && fields[3].equals("01")) {
                    bytes += Long.parseLong(fields[4], 0, 8, 16) + Long.parseLong(fields[4], 9, 17, 16);
                }
            }
        }
        return bytes;
    }

    private List<Path> allThreads() throws IOException {
        return ofEach(pid -> {
                    try (Stream<Path> threads = Files.list(file(pid, "task"))) {
                        return threads.toList();
                    }
                })
                .stream()
                .flatMap(List::stream)
                .toList();
    }

    private long status(String label) throws IOException {
        return sum(pid -> Files.readAllLines(file(pid, "status"), ISO_8859_1).stream()
                .filter(line -> line.startsWith(label))
                .mapToLong(ProcessProbe::numberIn)
                .findFirst()
                .orElseThrow(() -> new IOException("process " + pid + " has ended")));
    }

    private long sum(IOFunction<Long, Long> reading) throws IOException {
        return ofEach(reading).stream().mapToLong(Long::longValue).sum();
    }

    private <T> List<T> ofEach(IOFunction<Long, T> reading) throws IOException {
        List<T> values = new ArrayList<>(List.of(reading.apply(pid())));
        for (long descendant : pids.subList(1, pids.size())) {
            try {
                values.add(reading.apply(descendant));
            } catch (IOException | UncheckedIOException _) {
                // A descendant may end at any time. Only the end of the main process is an error.
            }
        }
        return values;
    }

    private static long numberIn(String line) {
        return Long.parseLong(
                line.substring(line.indexOf(':') + 1).replace("kB", "").strip());
    }

    private static long schedstat(Path thread, int field) {
        String line = readIfAlive(thread.resolve("schedstat"));
        return line.isEmpty() ? 0 : Long.parseLong(line.split(" ", -1)[field]);
    }

    private static String readIfAlive(Path threadFile) {
        try {
            return Files.readString(threadFile, ISO_8859_1).strip();
        } catch (IOException threadEnded) {
            return "";
        }
    }

    private static Path file(long pid, String name) {
        return Path.of("/proc", Long.toString(pid), name);
    }
}
