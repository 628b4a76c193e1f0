package dev.ringpoll.experiments.subjects;

/** How a trial ended. */
public sealed interface TrialOutcome permits Measurement, TrialOutcome.Failure {
    /** @param cause one line, which does not name the contestant */
    record Failure(String cause) implements TrialOutcome {}
}
