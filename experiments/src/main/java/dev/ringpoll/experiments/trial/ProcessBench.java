package dev.ringpoll.experiments.trial;

import dev.ringpoll.experiments.cli.Addresses;
import dev.ringpoll.experiments.cli.Settings;
import dev.ringpoll.experiments.files.DataFile;
import dev.ringpoll.experiments.host.Kernel;
import dev.ringpoll.experiments.load.LoadGenerator;
import dev.ringpoll.experiments.load.LoadSpec;
import dev.ringpoll.experiments.peers.Peer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Measures each trial's contestant in a fresh, pinned process. The load generator runs in this JVM, on threads pinned
 * to other CPUs, so that it is compiled once and equally fast for every trial. One trial at a time.
 */
public final class ProcessBench implements Bench {
    /** Between them they take every path of the generator, so no later trial makes it recompile. */
    private static final List<String> GENERATOR_EXERCISES = List.of(
            "connections=32 payload=64 payload-max=512k depth=8 skew-percent=50 slow-percent=10",
            "connections=32 rate=10k burst=4 slow-percent=10 requests-per-connection=10",
            "connections=32 rate=40k",
            "connections=256");

    private static final Duration EXERCISE_LENGTH = Duration.ofMillis(100);
    private static final int EXERCISE_ROUNDS = 3;

    private final Preflight preflight = new Preflight();
    private boolean generatorIsWarm;

    public ProcessBench() {}

    @Override
    public synchronized Optional<String> check(Trial trial) {
        return preflight.check(trial);
    }

    @Override
    public Optional<String> peerVersion(Trial trial) throws IOException {
        Peer peer = Peer.of(Preflight.settingsOf(trial)).orElse(null);
        return peer == null ? Optional.empty() : Optional.of(peer + ": " + peer.version());
    }

    @Override
    public synchronized Measurement measure(Trial trial) throws TrialFailedException, InterruptedException {
        Settings settings = Preflight.settingsOf(trial);
        try {
            ClassArchive.prepare();
            List<Integer> allowed = Kernel.allowedCpus();
            CpuPlan cpus = CpuPlan.of(allowed, settings);
            return switch (trial.workload()) {
                case ECHO -> {
                    warmGenerator(trial, allowed);
                    yield new EchoTrial(trial, settings, cpus, ServerProcess.of(settings)).measure();
                }
                case PARKED -> new ParkedTrial(trial, settings, cpus, ServerProcess.of(settings)).measure();
                case FILES -> new FilesTrial(trial, settings, cpus, DataFile.shared()).measure();
                case APPLICATION -> new ApplicationTrial(trial, settings, cpus).measure();
                case MICRO -> new MicroTrial(trial).measure(cpus.server());
            };
        } catch (IOException e) {
            ChildProcess.throwIfShuttingDown();
            if (Thread.interrupted()) {
                throw new InterruptedException("the trial was interrupted");
            }
            throw new TrialFailedException(String.valueOf(e.getMessage()), e);
        }
    }

    private void warmGenerator(Trial trial, List<Integer> allowed)
            throws IOException, TrialFailedException, InterruptedException {
        if (generatorIsWarm) {
            return;
        }
        Settings server = Settings.fromArguments("backend=jdk", "read-buffer=64k");
        CpuPlan cpus = CpuPlan.of(allowed, server);
        try (ChildProcess child =
                new ChildProcess(cpus.server(), ServerProcess.of(server).command())) {
            try {
                exercise(
                        Addresses.parse(child.await(ServerProcess.LISTENING)),
                        EchoTrial.conditions(trial, server, cpus));
            } catch (IOException e) {
                throw child.explain(e);
            }
        }
        generatorIsWarm = true;
    }

    private static void exercise(InetSocketAddress server, LoadGenerator.Conditions conditions)
            throws IOException, InterruptedException {
        for (int round = 0; round < EXERCISE_ROUNDS; round++) {
            for (String exercise : GENERATOR_EXERCISES) {
                LoadSpec load = LoadSpec.of(Settings.fromArguments(exercise.split(" ", -1)));
                try (LoadGenerator generator = LoadGenerator.connect(server, load, conditions)) {
                    generator.run(EXERCISE_LENGTH);
                }
            }
        }
    }
}
