package dev.ringpoll.experiments.trial;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ringpoll.experiments.cli.Settings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValidityTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            backend=uring                        | threads_run                 | --backend uring
            backend=epoll                        | threads_run submissions     | --backend epoll
            backend=jdk                          | threads_run                 | --backend jdk
            backend=epoll skip-empty-read=true   | threads_run                 | --skip-empty-read true
            backend=epoll handoff=false          | threads_run handoffs        | --handoff false
            backend=uring ring=deferred          | submissions handoffs        | --ring deferred
            backend=uring writes=direct          | submissions ring_sends      | --writes direct
            backend=uring writes=ring            | submissions                 | --writes ring
            backend=uring writes=zero-copy       | submissions ring_sends      | --writes zero-copy
            backend=uring fixed-descriptors=true | submissions                 | --fixed-descriptors true
            backend=uring multishot-accept=true  | submissions                 | --multishot-accept true
            backend=uring buffers=provided       | submissions                 | --buffers provided
            """)
    void countersOfAnotherVariantFailTheTrial(String settings, String counted, String blamed) {
        Map<String, Long> counters = new HashMap<>();
        List.of(counted.split(" ", -1)).forEach(name -> counters.put("count_" + name, 5L));
        VariantProof proof = new VariantProof(Settings.fromArguments(settings.split(" ", -1)), counters);
        assertThatThrownBy(proof::checkEcho).hasMessageContaining("did not run as " + blamed);
    }

    @Test
    void aWarmUpIsSteadyOnlyWithAQuietJitAndALevelCost() {
        Steadiness steadiness = new Steadiness();
        steadiness.add(100, 1000, 500);
        steadiness.add(100, 1000, 0);
        assertThat(steadiness.isSteady()).as("the JIT only just stopped").isFalse();
        steadiness.add(200, 1000, 0);
        assertThat(steadiness.isSteady()).as("the cost still falls").isFalse();
        steadiness.add(205, 1000, 10);
        assertThat(steadiness.isSteady()).isTrue();
        steadiness.add(205, 1000, 200);
        assertThat(steadiness.isSteady()).as("the JIT woke again").isFalse();
    }

    @Test
    void cpusComeFromTheAffinityMaskAndAreSharedOnlyWhenTheyMustBe() {
        Settings two = Settings.fromArguments("processors=2");
        assertThat(CpuPlan.of(List.of(3, 5), Settings.fromArguments())).isEqualTo(new CpuPlan(List.of(3), List.of(5)));
        assertThat(CpuPlan.of(List.of(3, 5), two).isShared()).isTrue();
        assertThat(CpuPlan.of(List.of(7), two)).isEqualTo(new CpuPlan(List.of(7), List.of(7)));
        assertThat(CpuPlan.of(List.of(0, 1, 2, 3, 4, 5, 6, 7), two))
                .isEqualTo(new CpuPlan(List.of(0, 1), List.of(4, 5, 6, 7)));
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
        assertThat(metrics.toMeasurement(List.of()).metrics())
                .containsEntry("count_submissions", 40.0)
                .containsEntry("count_pool_bytes", 64.0)
                .containsEntry("batch_size", 8.0)
                .containsEntry("min_processor_share_percent", 25.0)
                .doesNotContainKey("mean_stall_ms");
    }
}
