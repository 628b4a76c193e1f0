package dev.ringpoll.experiments.measure;

import com.sun.management.OperatingSystemMXBean;
import dev.ringpoll.experiments.files.DataFile;
import dev.ringpoll.experiments.files.RandomReads;
import dev.ringpoll.experiments.host.Programs;
import dev.ringpoll.experiments.host.SyscallCounter;
import dev.ringpoll.experiments.load.LoadGenerator;
import dev.ringpoll.experiments.load.LoadSpec;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.experiments.model.Workload;
import dev.ringpoll.experiments.peers.Peer;
import dev.ringpoll.experiments.peers.ReceiveBuffers;
import dev.ringpoll.experiments.profile.CpuProfiler;
import dev.ringpoll.experiments.serve.Runtimes;
import dev.ringpoll.experiments.serve.Server;
import dev.ringpoll.experiments.serve.ServerRules;
import dev.ringpoll.uring.UringSupport;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Finds out, before anything is measured, whether a trial can run. What it asks the machine, it asks once. */
final class Preflight {
    private static final Set<Setting> OF_RUNTIME = EnumSet.range(Setting.BACKEND, Setting.MULTISHOT_ACCEPT);
    private static final long RING_RELEASE_NANOS = 100_000_000;

    private final Map<Object, Optional<String>> answers = new HashMap<>();

    /** A trial's settings, checked and with their defaults. A micro trial has only a backend, if that. */
    static Settings settingsOf(Trial trial) {
        Set<Setting> allowed = trial.workload() == Workload.FILES ? EnumSet.copyOf(OF_RUNTIME) : Setting.ofServer();
        switch (trial.workload()) {
            case ECHO -> {
                allowed.addAll(Setting.ofContestant());
                allowed.addAll(Setting.ofLoad());
                allowed.addAll(Set.of(
                        Setting.COUNT_SYSCALLS, Setting.PROFILE_CPU, Setting.FRAME_POINTERS, Setting.COLD_THREADS));
            }
            case FILES ->
                allowed.addAll(Set.of(Setting.DEPTH, Setting.DIRECT, Setting.PAYLOAD, Setting.COUNT_SYSCALLS));
            case PARKED -> allowed.add(Setting.CONNECTIONS);
            case APPLICATION -> {
                allowed.retainAll(OF_RUNTIME);
                allowed.addAll(Set.of(Setting.APPLICATION, Setting.CONNECTIONS, Setting.RATE));
                return ApplicationSubject.checked(Settings.parse(trial.settings(), allowed));
            }
            case MICRO -> {
                boolean needsRing =
                        trial.settings().getOrDefault("benchmark", "").startsWith("NoOpBench.");
                String backend = trial.settings().getOrDefault("backend", needsRing ? "uring" : "jdk");
                return Settings.parse(Map.of("backend", backend), allowed);
            }
        }
        Settings settings = Settings.parse(trial.settings(), allowed);
        if (settings.has(Setting.COMMAND)) {
            Set<Setting> ignored = Setting.ofContestant();
            ignored.removeAll(Set.of(Setting.COMMAND, Setting.PROCESSORS));
            settings.refuse(
                    ignored,
                    "cannot be passed to a command; give it to the other contestants, as in 'uring work-us=30'");
            return settings;
        }
        Peer.of(settings).ifPresent(peer -> checkPeer(peer, trial.workload(), settings));
        if (trial.workload() == Workload.FILES) {
            ServerRules.checkBackend(settings);
            RandomReads.check(settings);
            return settings;
        }
        ServerRules.check(Server.Protocol.ECHO, settings);
        if (!settings.isOn(Setting.PROFILE_CPU).orElse(false)) {
            settings.refuse(Set.of(Setting.FRAME_POINTERS), "applies only with profile-cpu=true");
        }
        if (LoadSpec.replyBytes(settings) > 0
                || settings.text(Setting.API, "heap").equals("lease")) {
            return settings;
        }
        long inFlight = (long) LoadSpec.of(settings).maxPayloadBytes() * settings.number(Setting.DEPTH, 1);
        // With room to spare, since only a read that does not fill its buffer shows that the socket is empty.
        return settings.withDefault(
                Setting.READ_BUFFER, Math.clamp(inFlight + 1, 4096, ReceiveBuffers.MAX_BUFFER_BYTES));
    }

    private static void checkPeer(Peer peer, Workload workload, Settings settings) {
        boolean fits = workload == Workload.FILES ? peer.readsFiles() : workload == Workload.ECHO && peer.servesEcho();
        if (!fits) {
            throw new IllegalArgumentException(peer + " does not run this workload; choose another --backend");
        }
        peer.check(settings);
    }

    Optional<String> check(Trial trial) {
        Settings settings = settingsOf(trial);
        if (trial.workload() == Workload.MICRO) {
            var _ = new MicroSubject(trial, List.of());
        } else {
            once("util-linux", Preflight::whyNoLauncher).ifPresent(why -> {
                throw new IllegalArgumentException(why);
            });
        }
        if (trial.workload() == Workload.ECHO || trial.workload() == Workload.PARKED) {
            LoadGenerator.checkDescriptorLimit(LoadSpec.of(settings).connections());
            checkMemory(settings);
        }
        if (settings.has(Setting.COMMAND) || settings.has(Setting.JAR)) {
            // Only starting it shows whether it runs.
            return Optional.empty();
        }
        Settings runtime = settings.only(OF_RUNTIME);
        Optional<String> why = once(runtime, () -> whyNoRuntime(runtime));
        if (settings.text(Setting.BUFFERS, "").equals("multishot")) {
            why = why.or(() -> once("multishot", UringSupport::whyNoMultishotReceive));
        }
        why = why.or(() -> Peer.of(settings).flatMap(peer -> once(peer, peer::whyUnavailable)));
        if (trial.workload() == Workload.FILES) {
            boolean direct = settings.isOn(Setting.DIRECT).orElse(false);
            why = why.or(() -> once(direct ? "direct file" : "file", () -> DataFile.whyUnavailable(direct)));
        }
        if (trial.workload() == Workload.APPLICATION) {
            why = why.or(ApplicationSubject.applicationOf(settings)::whyUnavailable);
        }
        if (settings.isOn(Setting.PROFILE_CPU).orElse(false)) {
            why = why.or(() -> once("perf record", CpuProfiler::whyUnavailable));
        }
        if (settings.isOn(Setting.COUNT_SYSCALLS).orElse(false)) {
            why = why.or(() -> once("perf", SyscallCounter::whyUnavailable));
        }
        return why;
    }

    private Optional<String> once(Object question, Supplier<Optional<String>> answer) {
        return answers.computeIfAbsent(question, _ -> answer.get());
    }

    private static void checkMemory(Settings settings) {
        LoadSpec load = LoadSpec.of(settings);
        long bufferBytes =
                (long) load.connections() * Math.max(settings.number(Setting.READ_BUFFER, 0), load.replyBytes());
        // A JVM's default heap is a quarter of the memory.
        long total = ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getTotalMemorySize();
        if (bufferBytes > total / 8) {
            throw new IllegalArgumentException(
                    "the server's buffers need " + (bufferBytes >> 20)
                            + " MiB, over an eighth of this machine's memory; use fewer connections or a smaller read-buffer or reply");
        }
    }

    private static Optional<String> whyNoLauncher() {
        return Stream.of("taskset", "setsid")
                .filter(program -> !Programs.isInstalled(program))
                .findFirst()
                .map(program ->
                        "servers are started with " + program + ", which is not on the PATH; install util-linux");
    }

    /** Starting the runtime itself tests the kernel's features, the ring's sizes and the locked-memory limit. */
    private static Optional<String> whyNoRuntime(Settings settings) {
        if (!ServerRules.usesRuntime(settings) || tryRuntime(settings).isEmpty()) {
            return Optional.empty();
        }
        // The kernel frees a closed ring in the background, so earlier checks may still hold locked memory.
        LockSupport.parkNanos(RING_RELEASE_NANOS);
        return tryRuntime(settings);
    }

    private static Optional<String> tryRuntime(Settings settings) {
        try {
            Runtimes.start(settings).close();
            return Optional.empty();
        } catch (IOException e) {
            return Optional.of(String.valueOf(e.getMessage()));
        }
    }
}
