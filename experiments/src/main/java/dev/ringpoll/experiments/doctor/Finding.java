package dev.ringpoll.experiments.doctor;

/**
 * One thing checked.
 *
 * @param cure what to do about it; empty if all is well
 */
record Finding(Verdict verdict, String subject, String detail, String cure) {
    enum Verdict {
        OK,
        /** Some experiments or settings will not run, or will be noisy. */
        LIMITED,
        /** Nothing can be measured. */
        BROKEN
    }

    static Finding of(boolean good, Verdict otherwise, String subject, String detail, String cure) {
        return good ? new Finding(Verdict.OK, subject, detail, "") : new Finding(otherwise, subject, detail, cure);
    }
}
