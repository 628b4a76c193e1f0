package dev.ringpoll.experiments.trial;

import java.io.IOException;
import java.util.Optional;

/** Runs trials. The runner decides what to run and when; a bench knows how. */
public interface Bench {

    /**
     * Checks a trial without measuring it.
     *
     * @return why this machine cannot run the trial's contestant, or empty if it can
     * @throws IllegalArgumentException if a setting is wrong or a limit too low, with the cause and the cure
     */
    Optional<String> check(Trial trial);

    /** The name and version of the peer that a trial runs; empty for ringpoll and the JDK. */
    default Optional<String> peerVersion(Trial trial) throws IOException {
        return Optional.empty();
    }

    /** Measures a trial, and leaves no process behind however it ends. */
    Measurement measure(Trial trial) throws TrialFailedException, InterruptedException;
}
