package dev.ringpoll;

/** Something that {@link Stats} reports: a {@link Counter} of every runtime, or a constant of a backend's own enum. */
public interface Statistic {
    /** How many counters a backend may have. */
    int MOST_OF_A_BACKEND = 32;

    String name();

    int ordinal();

    /** Its place among a backend's counters. A backend that reports two enums needs them in different places. */
    default int slot() {
        return ordinal();
    }

    /** Whether it is a current level. Other statistics are totals since the start. */
    default boolean isGauge() {
        return false;
    }
}
