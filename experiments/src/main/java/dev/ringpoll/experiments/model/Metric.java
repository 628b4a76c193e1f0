package dev.ringpoll.experiments.model;

import java.util.Locale;
import java.util.OptionalDouble;

/** A quantity that a declaration can tabulate, plot or compare. Its column is its name in lower case. */
public enum Metric {
    SERVER_CPU_US("server CPU/request", "µs"),
    /** Unlike a process's clock, it always includes interrupts and softirqs. */
    SERVER_CPUS_BUSY_US("server's whole CPUs/request", "µs"),
    CLIENT_CPU_US("client CPU/operation", "µs"),
    MACHINE_CPU_US("machine CPU/request", "µs"),
    REQUESTS_PER_S("requests/s", ""),
    FAILED_REQUESTS("failed requests", ""),
    P50_US("p50", "µs"),
    P99_US("p99", "µs"),
    P999_US("p99.9", "µs"),
    /** The median over the windows of each one's percentile, which the machine's own pauses move far less. */
    WINDOW_P50_US("typical p50", "µs"),
    WINDOW_P99_US("typical p99", "µs"),
    LAG_P99_US("generator lag p99", "µs"),
    SYSCALLS_PER_REQUEST("system calls/request", ""),
    ADDED_SYSCALL_NS("time added to a system call", "ns"),
    KERNEL_US("kernel", "µs"),
    KERNEL_NETWORK_US("kernel: network and the rest", "µs"),
    KERNEL_ENTRY_US("kernel: entry", "µs"),
    KERNEL_POLLER_US("kernel: poller", "µs"),
    KERNEL_SWITCH_US("kernel: switch", "µs"),
    DOWNCALL_US("downcall", "µs"),
    SCHEDULER_US("scheduler", "µs"),
    COPY_US("copy", "µs"),
    OTHER_USER_US("other user code", "µs"),
    BATCH_SIZE("batch size", ""),
    REQUESTS_PER_PASS("requests/pass", ""),
    PARKS_PER_REQUEST("parks/request", ""),
    COPIES_PER_REQUEST("copies/request", ""),
    STEALS_PER_REQUEST("steals/request", ""),
    WAKEUPS_PER_REQUEST("wake-ups/request", ""),
    REMOTE_POSTS_PER_REQUEST("posts to another processor/request", ""),
    CROSS_RING_CANCELS_PER_REQUEST("cross-ring cancels/request", ""),
    COUNT_OVERFLOWS("overflows", ""),
    COUNT_FULL_QUEUES("full queues", ""),
    COUNT_NO_BUFFERS("ENOBUFS", ""),
    COUNT_FALLBACKS("fallbacks", ""),
    COUNT_HANDOFFS("handoffs", ""),
    COUNT_RESCUES("rescues", ""),
    COUNT_RESIZES("resizes", ""),
    REPLACEMENT_US("replacing a ring", "µs"),
    COUNT_CANCELS("cancels", ""),
    TIMEOUTS("timeouts", ""),
    WINDOWS("windows", ""),
    WINDOWS_SET_ASIDE("windows set aside", ""),
    THREADS("threads", ""),
    KERNEL_WORKERS("kernel workers", ""),
    MIN_PROCESSOR_SHARE_PERCENT("least-used processor's share", "%"),
    RSS_BYTES("resident memory", "B"),
    HEAP_BYTES("heap", "B"),
    PEAK_HEAP_BYTES("peak heap", "B"),
    CALLER_BUFFER_BYTES("callers' buffers", "B"),
    NATIVE_BUFFER_BYTES("native buffers", "B"),
    COUNT_RING_BYTES("rings", "B"),
    SOCKET_QUEUE_BYTES("socket queues", "B"),
    HELD_BYTES_PER_CONNECTION("all memory/connection", "B"),
    BYTES_PER_CONNECTION("memory/connection", "B"),
    HEAP_BYTES_PER_CONNECTION("heap/connection", "B"),
    RSS_BYTES_PER_CONNECTION("resident/connection", "B"),
    PARKED_NATIVE_BYTES("native memory in all", "B"),
    IDLE_CPU_PERCENT("idle CPU", "%"),
    NS_PER_OP("time/operation", "ns"),
    ALLOCATED_BYTES_PER_OP("allocated/operation", "B");

    private final String label;
    private final String unit;

    Metric(String label, String unit) {
        this.label = label;
        this.unit = unit;
    }

    public String column() {
        return name().toLowerCase(Locale.ROOT);
    }

    public String label() {
        return label;
    }

    public String unit() {
        return unit;
    }

    public String heading() {
        return unit.isEmpty() ? label : label + " (" + unit + ")";
    }

    public boolean isLatency() {
        return percentile().isPresent() || this == WINDOW_P50_US || this == WINDOW_P99_US;
    }

    /** The latency percentile that this is. Such a metric is read from merged histograms, never averaged. */
    public OptionalDouble percentile() {
        return switch (this) {
            case P50_US -> OptionalDouble.of(50);
            case P99_US -> OptionalDouble.of(99);
            case P999_US -> OptionalDouble.of(99.9);
            default -> OptionalDouble.empty();
        };
    }
}
