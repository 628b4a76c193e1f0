package dev.ringpoll.experiments.soak;

import dev.ringpoll.IoRuntime;
import dev.ringpoll.experiments.model.Installed;
import dev.ringpoll.experiments.model.Times;
import dev.ringpoll.uring.BufferPolicy;
import dev.ringpoll.uring.UringBackend;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code ringpoll soak}. */
@Command(
        name = "soak",
        description =
                "Churn loopback connections with resets, timeouts, interrupts, leases and urgent data, beside stalls and file syncs, check every byte, and check that descriptors, threads and memory end where they began.")
public final class SoakCommand implements Callable<Integer> {
    private static final Duration LONGEST = Duration.ofDays(7);

    @Option(
            names = "--duration",
            paramLabel = "TIME",
            description = "How long to run after the warm-up, such as 30s, 10m or 1h30m (default: ${DEFAULT-VALUE}).")
    String duration = "10m";

    @Option(
            names = "--backend",
            split = ",",
            paramLabel = "BACKEND",
            description = "epoll, epoll-best, hybrid or uring, or several (default: all at once).")
    List<String> backends = new ArrayList<>();

    @Option(
            names = "--buffers",
            split = ",",
            paramLabel = "POLICY",
            description =
                    "Buffer policies for uring: readiness, caller, registered, provided, multishot, adaptive (default: all at once).")
    List<BufferPolicy> policies = new ArrayList<>();

    @Spec
    @Nullable
    CommandSpec spec;

    @Override
    public Integer call() throws IOException, InterruptedException {
        Duration length = Times.parse("--duration", duration, Duration.ofSeconds(1), LONGEST);
        PrintWriter out = Objects.requireNonNull(spec).commandLine().getOut();
        try (Soak soak = new Soak(contestants(), out)) {
            List<String> failures = soak.run(length);
            failures.forEach(failure -> out.println("FAILED: " + failure));
            if (failures.isEmpty()) {
                out.println("Passed: every byte was right, and nothing leaked.");
            }
            out.flush();
            return failures.isEmpty() ? 0 : 1;
        }
    }

    private Map<String, IoRuntime.Builder> contestants() {
        Map<String, IoRuntime.Builder> contestants = new LinkedHashMap<>();

        List<String> chosen = backends.isEmpty()
                ? Installed.BACKENDS
                : backends.stream()
                        .map(name -> name.strip().toLowerCase(Locale.ROOT).replace('_', '-'))
                        .toList();
        chosen.stream()
                .filter(name -> !name.equals("uring"))
                .forEach(name -> contestants.put(name, IoRuntime.builder().backend(name)));
        if (chosen.contains("uring")) {
            if (policies.isEmpty()) {
                contestants.put(
                        "uring write-behind",
                        IoRuntime.builder().backend("uring").writeBehind(true));
            }
            for (BufferPolicy policy : policies.isEmpty() ? List.of(BufferPolicy.values()) : policies) {
                // Small, so that shortages happen, and all the rings together fit the usual limit on locked memory.
                var small = UringBackend.builder()
                        .sqEntries(16)
                        .cqEntries(32)
                        .poolBuffers(16)
                        .bufferBytes(4096);
                contestants.put(
                        "uring " + policy.name().toLowerCase(Locale.ROOT),
                        IoRuntime.builder().backend(small.buffers(policy).build()));
            }
        } else if (!policies.isEmpty()) {
            throw new IllegalArgumentException(
                    "--buffers applies to uring only: add uring to --backend, or leave --buffers out");
        }
        return contestants;
    }
}
