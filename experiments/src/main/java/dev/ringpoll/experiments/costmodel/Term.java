package dev.ringpoll.experiments.costmodel;

/** One thing that a request pays for on {@code epoll-best}. Its cost is the sum, over the terms, of a price times a count. */
public enum Term {
    /** One receive, one send and one park. */
    REQUEST("request"),
    POLL("poll"),
    WAKEUP("wake-up of a processor"),
    /** The longer a CPU has slept, the less of the server is left in its caches. */
    LONG_SLEEP("wake-up, times the log of the sleep"),
    KIB_MOVED("KiB received or sent"),
    /** With more connections, less of each stays in the caches. */
    CONNECTIONS("log of the connections"),
    /** A batch overlaps its cache misses, and a lone request cannot. */
    CONNECTIONS_PER_PASS("log of the connections, for each pass");

    private final String label;

    Term(String label) {
        this.label = label;
    }

    public String label() {
        return label;
    }
}
