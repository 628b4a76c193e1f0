package dev.ringpoll.experiments.measure;

import dev.ringpoll.experiments.host.Kernel;
import dev.ringpoll.experiments.load.LoadGenerator;
import dev.ringpoll.experiments.load.LoadSpec;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.experiments.model.Workload;
import dev.ringpoll.experiments.peers.Peer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * Measures contestants in fresh, pinned processes. The load generator runs in this JVM, on threads pinned to other CPUs,
 * so that it is compiled once and equally fast for every trial. One round at a time.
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
    public synchronized List<TrialOutcome> measure(List<Trial> round) throws InterruptedException {
        try {
            if (round.getFirst().workload() == Workload.ECHO) {
                warmGenerator(round.getFirst());
            }
            List<TrialOutcome> outcomes = new ArrayList<>();
            List<Integer> allowed = Kernel.allowedCpus();
            List<Integer> cpus = round.stream()
                    .flatMap(trial -> CpuPlan.of(allowed, Preflight.settingsOf(trial)).all().stream())
                    .distinct()
                    .toList();
            int most = mostSideBySide(round.getFirst());
            for (int from = 0; from < round.size(); from += most) {
                outcomes.addAll(Round.measure(
                        round.subList(from, Math.min(from + most, round.size())), cpus, ProcessBench::subjectOf));
            }
            return outcomes;
        } catch (IOException e) {
            return Collections.nCopies(round.size(), new TrialOutcome.Failure(new Children().explain(e)));
        }
    }

    private static Subject subjectOf(Trial trial, Children children) throws IOException {
        Settings settings = Preflight.settingsOf(trial);
        CpuPlan cpus = CpuPlan.of(Kernel.allowedCpus(), settings);
        return switch (trial.workload()) {
            case ECHO -> new EchoSubject(trial, settings, cpus, children);
            case PARKED -> new ParkedSubject(trial, settings, cpus, children);
            case FILES -> new FilesSubject(trial, settings, cpus, children);
            case APPLICATION -> new ApplicationSubject(trial, settings, cpus, children);
            case MICRO -> new MicroSubject(trial, cpus.server());
        };
    }

    /** This process holds the client's end of every contestant's connections at once. */
    private static int mostSideBySide(Trial trial) {
        return switch (trial.workload()) {
            case ECHO ->
                LoadGenerator.mostAtOnce(
                        LoadSpec.of(Preflight.settingsOf(trial)).connections());
            case FILES, APPLICATION -> Integer.MAX_VALUE / 2;
            case PARKED, MICRO -> 1;
        };
    }

    private void warmGenerator(Trial trial) throws IOException, InterruptedException {
        if (generatorIsWarm) {
            return;
        }
        Settings server = Settings.fromArguments("backend=jdk", "read-buffer=64k");
        CpuPlan cpus = CpuPlan.of(Kernel.allowedCpus(), server);
        try (ChildProcess child = new ChildProcess(
                "the server that warms the generator",
                cpus.server(),
                ServerProcess.of(server).command())) {
            InetSocketAddress address = ServerProcess.awaitAddress(child);
            for (int round = 0; round < EXERCISE_ROUNDS; round++) {
                for (String exercise : GENERATOR_EXERCISES) {
                    LoadSpec load = LoadSpec.of(Settings.fromArguments(exercise.split(" ", -1)));
                    try (LoadGenerator generator =
                            LoadGenerator.connect(address, load, EchoSubject.conditions(trial, server, cpus))) {
                        generator.run(EXERCISE_LENGTH);
                    }
                }
            }
        }
        generatorIsWarm = true;
    }
}
