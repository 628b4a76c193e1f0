package dev.ringpoll.experiments.host;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Counts a process's system calls with {@code perf stat}. Tracing makes each call dearer. */
public final class SyscallCounter implements Closeable {
    private static final String EVENT = "raw_syscalls:sys_enter";

    private final Process perf;

    private SyscallCounter(Process perf) {
        this.perf = perf;
    }

    /** Returns once counting has begun. */
    public static SyscallCounter attach(long pid) throws IOException {
        // perf counts for as long as its command runs, and this one runs until we close its input or die.
        ProcessBuilder command = new ProcessBuilder(
                "perf", "stat", "-x,", "-e", EVENT, "-p", Long.toString(pid), "--", "sh", "-c", "echo; read x; true");
        command.environment().put("LC_ALL", "C");
        SyscallCounter counter = new SyscallCounter(command.start());
        if (counter.perf.getInputStream().read() < 0) {
            try (counter) {
                throw failure(counter.perf.errorReader().lines().toList());
            }
        }
        return counter;
    }

    /** Why counting does not work here, with the cure. */
    public static Optional<String> whyUnavailable() {
        try (SyscallCounter counter = attach(ProcessHandle.current().pid())) {
            counter.finish();
            return Optional.empty();
        } catch (IOException e) {
            return Optional.of("cannot count system calls (" + e.getMessage()
                    + "); install perf (apt install linux-perf) and run as root, with tracefs mounted");
        }
    }

    public long finish() throws IOException {
        perf.getOutputStream().close();
        List<String> report = perf.errorReader().lines().toList();
        return report.stream()
                .filter(line -> line.matches("\\d+,,?" + EVENT + ".*"))
                .mapToLong(line -> Long.parseLong(line.substring(0, line.indexOf(','))))
                .findFirst()
                .orElseThrow(() -> failure(report));
    }

    private static IOException failure(List<String> report) {
        return new IOException("perf stat: "
                + String.join(
                        " ",
                        report.stream()
                                .map(String::strip)
                                .filter(line -> !line.isEmpty())
                                .limit(3)
                                .toList()));
    }

    @Override
    public void close() {
        perf.destroyForcibly().onExit().join();
    }
}
