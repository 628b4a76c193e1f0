package dev.ringpoll.experiments.measure;

import dev.ringpoll.experiments.subjects.Trial;
import dev.ringpoll.experiments.subjects.TrialOutcome;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Runs trials. The runner decides what to run and when; a bench knows how. */
public interface Bench {
    /**
     * Checks a trial without measuring it.
     *
     * @return why this machine cannot run the trial's contestant, or empty if it can
     * @throws IllegalArgumentException if a setting is wrong or a limit too low, with the cause and the cure
     */
    Optional<String> check(Trial trial) throws InterruptedException;

    /** The name and version of the peer that a trial runs; empty for ringpoll and the JDK. */
    default Optional<String> peerVersion(Trial trial) throws IOException, InterruptedException {
        return Optional.empty();
    }

    /**
     * Measures the contestants of one point side by side, and leaves no process behind however it ends.
     *
     * @return an outcome for each trial, in order; one contestant's failure does not end the others
     */
    List<TrialOutcome> measure(List<Trial> round) throws InterruptedException;
}
