package dev.ringpoll.experiments.model;

/** What the data say of a claim. */
public enum Verdict {
    CONFIRMED("confirmed"),
    REFUTED("refuted"),
    LIFTED("lifted by later kernels"),
    NO_DIFFERENCE("no difference"),
    UNDECIDED("undecided"),
    /** This and the next are for the engineering targets of a format 1 folder. */
    MET("met"),
    MISSED("missed");

    private final String label;

    Verdict(String label) {
        this.label = label;
    }

    public String label() {
        return label;
    }
}
