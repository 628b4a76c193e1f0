package dev.ringpoll.experiments.costmodel;

/**
 * How often a request incurs each {@link Term}, and how many system calls a variant makes for it. Both are worked out from the traffic
 * alone, so they can be had for traffic that was never measured.
 *
 * @param utilisation the share of the time in which the processor is busy; 1 if it is saturated
 */
record Activity(Traffic traffic, double utilisation) {
    // These two are rules of the runtime's, which docs/architecture.md and docs/tuning.md describe.
    private static final double LARGEST_RING_SEND_BYTES = 4 << 10;
    private static final double SMALLEST_BATCH_FOR_RING_SENDS = 16;

    /** About what a saturated processor serves in the time that a pass may take. */
    private static final double LARGEST_BATCH = 128;

    // Below these two, a sleep and the number of connections make little difference to the caches.
    private static final double SHORT_SLEEP_MICROS = 50;
    private static final double FEW_CONNECTIONS = 256;

    /**
     * Requests a pass. A pass of n requests takes long enough for a Poisson number with mean u n to arrive, where u is the
     * utilisation, and the next pass has at least one. Taking n as fixed,
     * n = u n / (1 - exp(-u n)), whose solution is -ln(1 - u) / u.
     * The b requests of a burst come one after another while the server works, and take about 1 + ln b passes.
     */
    double batch() {
        double ofBurst = traffic.burst() / (1 + Math.log(traffic.burst()));
        double batch = isSaturated() ? LARGEST_BATCH : ofBurst * -Math.log1p(-utilisation) / utilisation;
        return Math.min(batch, Math.min(traffic.connections(), LARGEST_BATCH));
    }

    double count(Term term) {
        return switch (term) {
            case REQUEST -> 1;
            case POLL -> 1 / batch();
            case WAKEUP -> wakeups();
            case LONG_SLEEP -> wakeups() * Math.log1p(1e6 * traffic.burst() / traffic.rate() / SHORT_SLEEP_MICROS);
            case KIB_MOVED -> (traffic.requestBytes() + traffic.replyBytes()) / 1024;
            case CONNECTIONS -> Math.log1p(traffic.connections() / FEW_CONNECTIONS);
            case CONNECTIONS_PER_PASS -> isSaturated() ? 0 : count(Term.CONNECTIONS) / batch();
        };
    }

    /** Waiting for readiness takes a read that finds nothing and one that succeeds. */
    double syscalls(Variant variant) {
        double batched = variant == Variant.EPOLL || variant == Variant.EPOLL_BEST ? 0 : batchedShare();
        double reads = switch (variant.at(traffic)) {
            case EPOLL -> 2;
            case EPOLL_BEST, HYBRID -> 1 - batched;
            // At saturation the next request arrives while the thread is parked for its send.
            case READINESS -> 2 - (isSaturated() ? batched : 0);
            default -> 0;
        };
        return reads + (1 - batched) + count(Term.POLL);
    }

    private boolean isSaturated() {
        return utilisation >= 1;
    }

    /** A burst wakes the processor if it finds it idle. A lone connection always does. */
    private double wakeups() {
        return traffic.isClosedLoop() && traffic.connections() < 2 ? 1 : (1 - utilisation) / traffic.burst();
    }

    /** The share of replies that go through a ring, where there is one. Below saturation, batch sizes are taken to be exponential. */
    private double batchedShare() {
        if (traffic.replyBytes() > LARGEST_RING_SEND_BYTES) {
            return 0;
        }
        double shortfall = SMALLEST_BATCH_FOR_RING_SENDS / batch();
        if (isSaturated()) {
            return shortfall <= 1 ? 1 : 0;
        }
        return Math.exp(-shortfall) * (1 + shortfall);
    }
}
