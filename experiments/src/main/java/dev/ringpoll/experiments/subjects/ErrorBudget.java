package dev.ringpoll.experiments.subjects;

import dev.ringpoll.experiments.load.Errors;
import dev.ringpoll.experiments.load.Phase;
import java.io.IOException;

/** Counts a server's failed requests, and ends its trial when they are so many that its cost says nothing about its work. */
final class ErrorBudget {
    /** Beside a hundredth of the requests. */
    private static final int TOLERATED = 10;

    private Errors errors = Errors.NONE;
    private long rightAnswers;

    /** Returns the phase. */
    Phase charge(Phase phase) throws IOException {
        errors = errors.plus(phase.errors());
        rightAnswers += phase.requests();
        if (errors.count() > TOLERATED + rightAnswers / 100) {
            throw new IOException(errors.describe(rightAnswers));
        }
        return phase;
    }

    long spent() {
        return errors.count();
    }
}
