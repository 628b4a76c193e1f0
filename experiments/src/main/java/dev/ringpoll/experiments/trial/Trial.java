package dev.ringpoll.experiments.trial;

import java.time.Duration;
import java.util.SortedMap;

/**
 * One run to measure, in fresh processes.
 *
 * @param workload what is run
 * @param settings the contestant's and the workload's settings, by the names of their command-line flags
 * @param minWarmup the least warm-up; it goes on until the rate is steady
 * @param maxWarmup when warm-up ends even if the rate is not steady
 * @param window how long is measured
 * @param seed seeds payloads and arrival times
 */
public record Trial(
        Workload workload,
        SortedMap<String, String> settings,
        Duration minWarmup,
        Duration maxWarmup,
        Duration window,
        long seed) {

    public enum Workload {
        /** An echo server and the load generator. */
        ECHO,
        /** Random reads of a file, in one process. */
        FILES,
        /** Connections that stay blocked in a read. */
        PARKED,
        /** A third-party library on java.net sockets, and its other end. */
        APPLICATION,
        /** One JMH benchmark. */
        MICRO
    }
}
