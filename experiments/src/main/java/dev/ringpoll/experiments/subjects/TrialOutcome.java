package dev.ringpoll.experiments.subjects;

import java.io.Serializable;

/** How a trial ended. */
public sealed interface TrialOutcome extends Serializable permits Measurement, TrialOutcome.Failure {
    /** @param cause one line, which does not name the contestant */
    record Failure(String cause) implements TrialOutcome {}
}
