package dev.ringpoll.experiments.subjects;

import dev.ringpoll.experiments.host.ChildProcess;
import dev.ringpoll.experiments.host.Kernel;
import dev.ringpoll.experiments.load.Load;
import dev.ringpoll.experiments.load.LoadGenerator;
import dev.ringpoll.experiments.load.LoadSpec;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;

/** Makes the subject of each workload. The load generator runs in this JVM, so it is equally fast for all of them. */
public final class Subjects {
    /** Together these loads take every path of the generator, so no later trial makes the JIT recompile it. */
    private static final List<String> GENERATOR_WARMUP_LOADS = List.of(
            "connections=32 payload=64 payload-max=524288 depth=8 skew-percent=50 slow-percent=10",
            "connections=32 rate=10000 burst=4 slow-percent=10 requests-per-connection=10",
            "connections=32 rate=40000",
            "connections=256");

    private static final Duration GENERATOR_WARMUP_LENGTH = Duration.ofMillis(100);
    private static final int GENERATOR_WARMUP_PASSES = 3;

    /** The locked memory of a ring with default sizes, plus a margin. */
    private static final long LOCKED_BYTES_PER_RING = 640 << 10;

    private static final long MEMORY_BYTES_PER_JVM = 256 << 20;

    private Subjects() {}

    public static Subject of(Trial trial, TrialProcesses processes) throws IOException {
        return switch (trial.workload()) {
            case ECHO -> new ServerSubject(trial, processes);
            case PARKED -> new ParkedSubject(trial, processes);
            case FILES -> new FilesSubject(trial, processes);
            case APPLICATION -> new ApplicationSubject(trial, processes);
            case PROGRAM -> new ProgramSubject(trial, processes);
            case MICRO -> new MicroSubject(trial, processes);
        };
    }

    /** The CPUs that any of the trials uses. */
    public static List<Integer> cpusOf(List<Trial> trials) throws IOException {
        List<Integer> allowed = Kernel.allowedCpus();
        return trials.stream()
                .flatMap(trial -> trial.cpus(allowed).all().stream())
                .distinct()
                .toList();
    }

    /**
     * How many of a round's trials the machine has room for at once. The generator's process holds one end of every connection.
     */
    public static int maxConcurrentTrials(List<Trial> round) throws IOException {
        Trial first = round.getFirst();
        long most = switch (first.workload()) {
            case ECHO ->
                LoadGenerator.maxConcurrentGenerators(
                        Preflight.settingsOf(first).number(Setting.CONNECTIONS),
                        first.site().generatorFileLimit());
            case FILES, APPLICATION, PROGRAM -> round.size();
            case PARKED, MICRO -> 1;
        };
        long uringTrials = round.stream()
                .filter(trial -> trial.settings().is(Setting.BACKEND, "uring"))
                .count();
        long lockableTrials = Kernel.lockableBytes() / LOCKED_BYTES_PER_RING / first.maxProcessors();
        if (uringTrials > lockableTrials) {
            most = Math.min(most, lockableTrials);
        }
        return Math.clamp(Math.min(most, Kernel.memoryBytes() / MEMORY_BYTES_PER_JVM), 1, round.size());
    }

    public static void warmGenerator(Trial trial) throws IOException, InterruptedException {
        Settings settings = Settings.of("backend=jdk read-buffer=65536");
        CpuPlan cpus = CpuPlan.of(Kernel.allowedCpus(), settings, trial.site());
        ServerProcess server = ServerProcess.of(settings, trial.site().address());
        try (var child = new ChildProcess("the server that warms the generator", cpus.server(), server.command())) {
            InetSocketAddress address = server.awaitAddress(child);
            for (int round = 0; round < GENERATOR_WARMUP_PASSES; round++) {
                for (String load : GENERATOR_WARMUP_LOADS) {
                    try (Load generator = trial.connect(address, cpus, LoadSpec.of(Settings.of(load)))) {
                        generator.run(GENERATOR_WARMUP_LENGTH);
                    }
                }
            }
        }
    }
}
