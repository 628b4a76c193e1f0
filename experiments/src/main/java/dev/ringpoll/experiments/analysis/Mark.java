package dev.ringpoll.experiments.analysis;

/** What qualifies a cell's figures. */
public enum Mark {
    GENERATOR_LIMITED("generator-limited"),
    OVERLOADED("overloaded"),
    SHARED_CPUS("shared CPUs"),
    HIGH_STEAL("high steal"),
    ERRORS("some requests failed"),
    UNSTEADY("unsteady"),
    FAILED("FAILED"),
    UNAVAILABLE("unavailable"),
    UNFINISHED("unfinished"),
    NOT_MEASURED("not measured");

    private final String label;

    Mark(String label) {
        this.label = label;
    }

    @Override
    public String toString() {
        return label;
    }
}
