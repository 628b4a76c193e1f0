package dev.ringpoll.experiments.measure;

/** A trial gave no valid measurement: its server stalled, dropped or corrupted data, or died. */
public final class TrialFailedException extends Exception {
    public TrialFailedException(String message) {
        super(message);
    }

    public TrialFailedException(String message, Throwable cause) {
        super(message, cause);
    }
}
