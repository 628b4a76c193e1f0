package dev.ringpoll.experiments.view;

import java.util.Locale;

/**
 * What a folder says of one statement.
 *
 * @param detail what was expected and what was found
 */
public record Check(Status status, String detail) {
    /** From best to worst. */
    public enum Status {
        HOLDS,
        UNDECIDED,
        NOT_MEASURED,
        CONTRADICTED;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', ' ');
        }
    }

    /** A statement of two parts is as weak as the weaker. */
    public Check and(Check other) {
        return other.status.compareTo(status) > 0 ? other : this;
    }

    public boolean holds() {
        return status == Status.HOLDS;
    }
}
