package dev.ringpoll.experiments.measure;

import dev.ringpoll.experiments.host.ChildProcess;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Workload;
import dev.ringpoll.experiments.peers.Peer;
import dev.ringpoll.experiments.subjects.Preflight;
import dev.ringpoll.experiments.subjects.Site;
import dev.ringpoll.experiments.subjects.Subjects;
import dev.ringpoll.experiments.subjects.Trial;
import dev.ringpoll.experiments.subjects.TrialOutcome;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Gatherers;

/** Measures contestants in fresh, pinned processes, one round at a time. */
public final class ProcessBench implements Bench {
    /** The JIT's work serves every bench of this JVM. */
    private static volatile boolean generatorIsWarm;

    private final Preflight preflight = new Preflight();
    private final Site site;

    public ProcessBench(Site site) {
        this.site = site;
    }

    @Override
    public synchronized Optional<String> check(Trial trial) throws InterruptedException {
        return preflight.check(trial);
    }

    @Override
    public Optional<String> peerVersion(Trial trial) throws IOException {
        Peer peer = Peer.of(trial.settings()).orElse(null);
        return peer == null ? Optional.empty() : Optional.of(peer + ": " + peer.version());
    }

    @Override
    public synchronized List<TrialOutcome> measure(List<Trial> planned) throws InterruptedException {
        List<Trial> round = planned.stream().map(trial -> trial.at(site)).toList();
        Trial first = round.getFirst();
        try {
            if (first.workload() == Workload.ECHO && !first.settings().has(Setting.HTTP) && !generatorIsWarm) {
                Subjects.warmGenerator(first);
                generatorIsWarm = true;
            }
            List<TrialOutcome> outcomes = new ArrayList<>();
            int most = Subjects.maxConcurrentTrials(round);
            for (List<Trial> group :
                    round.stream().gather(Gatherers.windowFixed(most)).toList()) {
                outcomes.addAll(Round.measure(group, Subjects.cpusOf(group), Subjects::of));
            }
            return outcomes;
        } catch (IOException e) {
            ChildProcess.throwIfShuttingDown();
            return Collections.nCopies(round.size(), new TrialOutcome.Failure(String.valueOf(e.getMessage())));
        }
    }
}
