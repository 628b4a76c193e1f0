package dev.ringpoll.experiments.advise;

import dev.ringpoll.experiments.analysis.SizingRule;

/**
 * What someone says of their server.
 *
 * @param rate requests a second, or {@link #SATURATED}
 */
public record Traffic(long connections, long payloadBytes, long rate, int processors) {
    public static final long SATURATED = Long.MAX_VALUE;

    long connectionsPerRing() {
        return Math.ceilDiv(connections, processors);
    }

    /** The requests that can be ready at once on one ring. */
    long demand() {
        return SizingRule.demand(connectionsPerRing(), Math.ceilDiv(rate, processors));
    }
}
