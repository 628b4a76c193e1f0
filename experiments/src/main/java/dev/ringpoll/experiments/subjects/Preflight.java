package dev.ringpoll.experiments.subjects;

import dev.ringpoll.experiments.applications.Application;
import dev.ringpoll.experiments.files.DataFile;
import dev.ringpoll.experiments.files.RandomReads;
import dev.ringpoll.experiments.host.Kernel;
import dev.ringpoll.experiments.host.Programs;
import dev.ringpoll.experiments.load.LoadGenerator;
import dev.ringpoll.experiments.load.LoadSpec;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.experiments.model.Workload;
import dev.ringpoll.experiments.peers.Peer;
import dev.ringpoll.experiments.peers.ReceiveBuffers;
import dev.ringpoll.experiments.profile.CpuProfiler;
import dev.ringpoll.experiments.profile.SyscallCounter;
import dev.ringpoll.experiments.programs.ProgramRuns;
import dev.ringpoll.experiments.serve.Network;
import dev.ringpoll.experiments.serve.Server;
import dev.ringpoll.experiments.serve.ServerRules;
import dev.ringpoll.uring.UringSupport;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** Checks whether a trial can run, before anything is measured. Each requirement is checked only once. */
public final class Preflight {
    private static final long RING_RELEASE_NANOS = 100_000_000;

    private final Map<Object, Optional<String>> answers = new HashMap<>();

    /** Returns what the machine lacks, if anything. */
    private interface Requirement {
        Optional<String> whyUnmet() throws InterruptedException;
    }

    /** A trial's settings, checked and with their defaults. For a micro trial, only the backend is returned. */
    static Settings settingsOf(Trial trial) {
        Settings given = trial.settings();
        return switch (trial.workload()) {
            case ECHO -> ofServer(given.checked(Setting.from(Setting.BACKEND, Setting.COUNT_SYSCALLS)), Workload.ECHO);
            case PARKED -> ofServer(given.checked(Setting.ofServer(Setting.CONNECTIONS)), Workload.PARKED);
            case FILES ->
                ofReader(given.checked(Setting.ofRuntime(
                        Setting.DEPTH, Setting.DIRECT, Setting.PAYLOAD, Setting.UNCHECKED, Setting.COUNT_SYSCALLS)));
            case APPLICATION ->
                ApplicationSubject.checked(
                        given.checked(Setting.ofRuntime(Setting.APPLICATION, Setting.CONNECTIONS, Setting.RATE)));
            case PROGRAM -> ofProgram(given.checked(Setting.ofRuntime(Setting.PROGRAM)));
            case MICRO ->
                given.only(List.of(Setting.BACKEND))
                        .withDefault(Setting.BACKEND, given.has(Setting.SIZE) ? "uring" : "jdk");
        };
    }

    private static Settings ofReader(Settings settings) {
        Peer.of(settings).ifPresent(peer -> peer.check(Workload.FILES, settings));
        ServerRules.checkBackend(settings);
        RandomReads.check(settings);
        return settings;
    }

    private static Settings ofProgram(Settings settings) {
        ServerRules.checkBackend(settings);
        ProgramRuns.programOf(settings);
        return settings;
    }

    private static Settings ofServer(Settings settings, Workload workload) {
        if (settings.has(Setting.COMMAND)) {
            Set<Setting> ignored = Setting.ofContestant();
            ignored.removeAll(Set.of(Setting.COMMAND, Setting.STARTUP_S, Setting.REST_MS, Setting.PROCESSORS));
            settings.refuse(
                    ignored,
                    "cannot be passed to a command; give it to the other contestants, as in 'uring work-us=30'");
            return settings;
        }
        if (settings.has(Setting.SERVICE)) {
            return settings;
        }
        settings.refuse(Set.of(Setting.STARTUP_S), "applies only to a command");
        Peer.of(settings).ifPresent(peer -> peer.check(workload, settings));
        ServerRules.check(Server.Protocol.of(settings), settings);
        if (!settings.isOn(Setting.PROFILE_CPU)) {
            settings.refuse(Set.of(Setting.FRAME_POINTERS), "applies only with profile-cpu=true");
        }
        if (LoadSpec.replyBytes(settings) > 0 || settings.has(Setting.HTTP) || settings.is(Setting.API, "lease")) {
            return settings;
        }
        long inFlight = (long) LoadSpec.of(settings).maxPayloadBytes() * settings.number(Setting.DEPTH);
        // The extra byte is needed because only a short read shows that the socket is empty.
        return settings.withDefault(
                Setting.READ_BUFFER, Math.clamp(inFlight + 1, 4096, ReceiveBuffers.MAX_BUFFER_BYTES));
    }

    public Optional<String> check(Trial trial) throws InterruptedException {
        Settings settings = settingsOf(trial);
        if (trial.workload() == Workload.MICRO) {
            MicroSubject.check(trial.settings());
        }
        checkOnce("util-linux", Preflight::whyNoLauncher).ifPresent(why -> {
            throw new IllegalArgumentException(why);
        });
        if (trial.workload() == Workload.ECHO || trial.workload() == Workload.PARKED) {
            LoadGenerator.checkDescriptorLimit(LoadSpec.of(settings).connections());
            checkMemory(settings);
        }
        if (settings.has(Setting.COMMAND) || settings.has(Setting.JAR)) {
            // The only way to check a user's command or jar is to start it.
            return Optional.empty();
        }
        for (var requirement : requirementsOf(trial.workload(), settings).entrySet()) {
            Optional<String> why = checkOnce(requirement.getKey(), requirement.getValue());
            if (why.isPresent()) {
                return why;
            }
        }
        return Optional.empty();
    }

    /** The trial's requirements in the order of checking, each under the key that caches its result. */
    private static Map<Object, Requirement> requirementsOf(Workload workload, Settings settings) {
        Map<Object, Requirement> requirements = new LinkedHashMap<>();
        Settings runtime = settings.only(Setting.ofRuntime());
        requirements.put(runtime, () -> whyNoRuntime(runtime));
        if (settings.is(Setting.BUFFERS, "multishot")) {
            requirements.put("multishot", UringSupport::whyNoMultishotReceive);
        }
        Peer.of(settings).ifPresent(peer -> requirements.put(peer, peer::whyUnavailable));
        settings.choice(Setting.APPLICATION, Application.class)
                .ifPresent(it -> requirements.put(it, it::whyUnavailable));
        if (settings.has(Setting.SERVICE)) {
            requirements.put(settings, new SampleService(settings)::whyUnavailable);
        }
        if (workload == Workload.FILES) {
            boolean direct = settings.isOn(Setting.DIRECT);
            requirements.put(direct ? "direct file" : "file", () -> DataFile.whyUnavailable(direct));
        }
        if (settings.isOn(Setting.PROFILE_CPU)) {
            requirements.put("perf record", CpuProfiler::whyUnavailable);
        }
        if (settings.isOn(Setting.COUNT_SYSCALLS)) {
            requirements.put("perf stat", SyscallCounter::whyUnavailable);
        }
        return requirements;
    }

    private Optional<String> checkOnce(Object key, Requirement requirement) throws InterruptedException {
        Optional<String> answer = answers.containsKey(key) ? answers.get(key) : requirement.whyUnmet();
        answers.put(key, answer);
        return answer;
    }

    private static void checkMemory(Settings settings) {
        LoadSpec load = LoadSpec.of(settings);
        long bufferBytes =
                (long) load.connections() * Math.max(settings.number(Setting.READ_BUFFER, 0), load.replyBytes());
        // A JVM's default heap is a quarter of the memory.
        if (bufferBytes > Kernel.memoryBytes() / 8) {
            throw new IllegalArgumentException(
                    "the server's buffers need " + (bufferBytes >> 20)
                            + " MiB, over an eighth of this machine's memory; use fewer connections or a smaller read-buffer or reply");
        }
    }

    public static Optional<String> whyNoLauncher() {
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
            Network.start(settings).close();
            return Optional.empty();
        } catch (IOException e) {
            return Optional.of(String.valueOf(e.getMessage()));
        }
    }
}
