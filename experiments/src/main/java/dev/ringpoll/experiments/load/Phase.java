package dev.ringpoll.experiments.load;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;

/**
 * The results of one period of load. The period starts with nothing in flight and ends when everything is answered, so
 * every request and all the work for it lie inside.
 *
 * @param requests those that were answered rightly
 * @param nanos until the last answer, or the planned length if that is longer
 * @param costNanos the generator's part of the cost: its CPU time, or if it never sleeps the time inside its sends
 * @param busyPercent the busiest generator thread's work, as a share of the time
 * @param latencyIntervals nanoseconds from due time to last byte, grouped by due time. In a closed loop a request is
 *     due when its predecessor is answered.
 * @param lag nanoseconds from due time until the generator got to the request
 */
public record Phase(
        long requests,
        Errors errors,
        long nanos,
        long costNanos,
        double busyPercent,
        List<Histogram> latencyIntervals,
        Histogram lag)
        implements Serializable {

    static final long LONGEST_LATENCY_NANOS = TimeUnit.HOURS.toNanos(2);
    private static final double SATURATED_PERCENT = 90;

    static Histogram newHistogram() {
        return new Histogram(LONGEST_LATENCY_NANOS, 3);
    }

    public double requestsPerSecond() {
        return requests * 1e9 / nanos;
    }

    public Histogram latency() {
        Histogram all = newHistogram();
        latencyIntervals.forEach(all::add);
        return all;
    }

    /** Whether the generator set the rate: it had next to no time to spare, and less than the server had. */
    public static boolean isGeneratorLimited(double busyPercent, double serverBusyPercent) {
        return busyPercent >= SATURATED_PERCENT && busyPercent > serverBusyPercent;
    }

    /** Joins two threads' parts of the same phase. */
    Phase merge(Phase other) {
        List<Histogram> intervals = new ArrayList<>();
        for (int i = 0; i < latencyIntervals.size(); i++) {
            intervals.add(sum(latencyIntervals.get(i), other.latencyIntervals.get(i)));
        }
        return new Phase(
                requests + other.requests,
                errors.plus(other.errors),
                Math.max(nanos, other.nanos),
                costNanos + other.costNanos,
                Math.max(busyPercent, other.busyPercent),
                intervals,
                sum(lag, other.lag));
    }

    private static Histogram sum(Histogram first, Histogram second) {
        Histogram sum = first.copy();
        sum.add(second);
        return sum;
    }
}
