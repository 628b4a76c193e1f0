package dev.ringpoll.experiments.model;

/** What a stage runs. */
public enum Workload {
    /** An echo server and the load generator. */
    ECHO,
    /** Random reads of a file, in one process. */
    FILES,
    /** Connections that stay blocked in a read. */
    PARKED,
    /** A third-party library on java.net sockets, and its other end. */
    APPLICATION,
    /** Virtual threads that do no I/O, in one process. */
    PROGRAM,
    /** One JMH benchmark. */
    MICRO
}
