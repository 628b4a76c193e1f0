package dev.ringpoll.experiments.subjects;

import dev.ringpoll.experiments.load.LoadGenerator;
import dev.ringpoll.experiments.load.Phase;
import dev.ringpoll.experiments.serve.StatsPort;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import org.apache.commons.io.function.IOSupplier;

/**
 * One window of load on a server that someone else started, perhaps on another machine.
 *
 * @param window what the generator saw
 * @param measurement the same as a row of results, with the server's CPU and counters if they can be had
 */
public record RemoteTrial(Phase window, Measurement measurement) {
    /**
     * @param server supplies the server's counters, with its CPU time under {@link StatsPort#CPU_NANOS}; empty if it
     *     reports none
     */
    public static RemoteTrial run(LoadGenerator generator, Duration length, IOSupplier<Map<String, Long>> server)
            throws IOException, InterruptedException {
        Map<String, Long> before = server.get();
        Phase window = generator.run(length);
        Map<String, Long> after = server.get();

        Metrics metrics = new Metrics();
        metrics.putRate(window.requests(), window.nanos());
        metrics.putCount("failed_requests", window.errors().count());
        if (window.lag().getTotalCount() > 0) {
            metrics.putLatency(window.latency(), window.latencyIntervals());
        }
        metrics.putGenerator(window.busyPercent(), window.lag());
        metrics.putGeneratorLimited(1);
        if (!after.isEmpty()) {
            metrics.putCpu(
                    "server", window.requests(), window.nanos(), Metrics.change(before, after, StatsPort.CPU_NANOS));
            metrics.putCounters(before, after, window.requests());
        }
        return new RemoteTrial(window, metrics.toMeasurement());
    }
}
