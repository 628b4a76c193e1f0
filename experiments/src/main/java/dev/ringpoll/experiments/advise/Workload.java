package dev.ringpoll.experiments.advise;

/**
 * What someone says of their server.
 *
 * @param rate requests a second, or {@link #SATURATED}
 */
record Workload(long connections, long payloadBytes, long rate, int processors) {
    static final long SATURATED = Long.MAX_VALUE;

    /** A ring goes unserved for about 10 ms before it is handed off, so that much traffic can pile up. */
    private static final int PAUSES_A_SECOND = 100;

    long connectionsPerRing() {
        return Math.ceilDiv(connections, processors);
    }

    /** The requests that can be ready at once on one ring. */
    long demand() {
        return Math.min(connectionsPerRing(), Math.ceilDiv(rate, (long) PAUSES_A_SECOND * processors));
    }
}
