package dev.ringpoll.epoll;

import dev.ringpoll.Statistic;

/** What the epoll backend counts. */
public enum EpollCounter implements Statistic {
    /** Reads left out because they could only have returned EAGAIN. */
    SKIPPED_READS
}
