package dev.ringpoll.epoll;

import dev.ringpoll.Statistic;

/** What the backends that wait with epoll count. */
public enum EpollCounter implements Statistic {
    /** Reads left out because they could only have returned EAGAIN. */
    SKIPPED_READS,
    /** Writes that waited for the end of their pass, to be sent with others. */
    GROUPED_WRITES,
    /** The groups that they were sent in. */
    WRITE_GROUPS;

    /** The hybrid backend has these beside the ring's counters, which take the first slots. */
    @Override
    public int slot() {
        return MOST_OF_A_BACKEND - 1 - Statistic.super.slot();
    }
}
