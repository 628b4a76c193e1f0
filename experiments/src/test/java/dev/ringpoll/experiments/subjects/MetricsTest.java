package dev.ringpoll.experiments.subjects;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class MetricsTest {
    @Test
    void countsAreScaledToTheWindowsThatWereKeptAndGaugesAreNot() {
        Metrics metrics = new Metrics();
        metrics.putRate(100, 1);
        metrics.putCounters(Map.of(), Map.of("timeouts", 80L, "count_pool_bytes", 64L), 400);

        assertThat(metrics.toMeasurement().metrics())
                .containsEntry("timeouts", 20.0)
                .containsEntry("count_pool_bytes", 64.0);
    }

    @Test
    void countersAreDifferencesAndGaugesAreNot() {
        Metrics metrics = new Metrics();
        metrics.putCounters(
                Map.of("count_submissions", 10L, "count_submit_batches", 5L, "count_pool_bytes", 64L),
                Map.of(
                        "count_submissions", 50L,
                        "count_submit_batches", 10L,
                        "count_pool_bytes", 64L,
                        "threads_run_on_0", 30L,
                        "threads_run_on_1", 10L),
                20);
        assertThat(metrics.toMeasurement().metrics())
                .containsEntry("count_submissions", 40.0)
                .containsEntry("count_pool_bytes", 64.0)
                .containsEntry("min_processor_share_percent", 25.0)
                .doesNotContainKey("median_stall_ms");
    }
}
