package dev.ringpoll.experiments.host;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** What some CPUs did since boot, from {@code /proc/stat}, in steps of 10 ms. */
public record MachineTimes(int cpus, long atNanos, long idleNanos, long stealNanos) {
    static final long NANOS_PER_TICK = 10_000_000;
    private static final int IDLE = 4;
    private static final int IOWAIT = 5;
    private static final int IRQ = 6;
    private static final int STEAL = 8;

    public static MachineTimes of(List<Integer> cpus) throws IOException {
        return parse(Files.readAllLines(Path.of("/proc/stat")), cpus, System.nanoTime());
    }

    /**
     * Whether the kernel keeps the time of interrupts and softirqs out of the clock of the process that they interrupt. One that does
     * not only samples that time, at ticks, which never fall into another interrupt.
     */
    public static boolean accountsInterruptsApart() throws IOException {
        return !Files.readAllLines(Path.of("/proc/stat"))
                .getFirst()
                .split(" +", -1)[IRQ]
                .equals("0");
    }

    static MachineTimes parse(List<String> stat, List<Integer> cpus, long atNanos) {
        long idle = 0;
        long steal = 0;
        for (String line : stat) {
            if (line.startsWith("cpu") && Character.isDigit(line.charAt(3))) {
                String[] fields = line.split(" ", -1);
                if (cpus.contains(Integer.valueOf(fields[0].substring(3)))) {
                    idle += Long.parseLong(fields[IDLE]) + Long.parseLong(fields[IOWAIT]);
                    steal += Long.parseLong(fields[STEAL]);
                }
            }
        }
        return new MachineTimes(cpus.size(), atNanos, idle * NANOS_PER_TICK, steal * NANOS_PER_TICK);
    }

    /** The share of the CPUs' time that the hypervisor gave to someone else. */
    public double stealPercentSince(MachineTimes start) {
        return 100.0 * (stealNanos - start.stealNanos) / capacityNanosSince(start);
    }

    /**
     * Derived from idle time, because the kernel measures idle time but only samples user and system time. It may be a step too
     * high or too low, and so negative, which cancels out in a sum.
     */
    public long busyNanosSince(MachineTimes start) {
        return capacityNanosSince(start) - (idleNanos - start.idleNanos) - (stealNanos - start.stealNanos);
    }

    private long capacityNanosSince(MachineTimes start) {
        return cpus * (atNanos - start.atNanos);
    }
}
