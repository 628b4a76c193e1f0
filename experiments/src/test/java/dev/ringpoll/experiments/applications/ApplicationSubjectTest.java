package dev.ringpoll.experiments.applications;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ringpoll.experiments.host.Prerequisites;
import dev.ringpoll.experiments.measure.ProcessBench;
import dev.ringpoll.experiments.measure.Trials;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.experiments.model.Workload;
import dev.ringpoll.experiments.subjects.Measurement;
import dev.ringpoll.experiments.subjects.Site;
import dev.ringpoll.experiments.subjects.Trial;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class ApplicationSubjectTest {
    @Tag("slow")
    @Test
    void aClientInAnOpenLoopReportsItsOwnCpuAndLatencyAndLeavesNoServer() throws Exception {
        Trial trial = trial("application=jedis backend=epoll connections=4 rate=500");
        ProcessBench bench = new ProcessBench(Site.LOCAL);
        Prerequisites.require(bench.check(trial));
        List<ProcessHandle> before = ProcessHandle.current().descendants().toList();

        Measurement measurement = Trials.measure(bench, trial);

        assertThat(measurement.metrics())
                .containsKeys("client_cpu_us", "p99_us")
                .doesNotContainKey("server_cpu_us");
        assertThat(measurement.latencyIntervals().getFirst().getTotalCount()).isPositive();
        assertThat(ProcessHandle.current().descendants()).isSubsetOf(before);
    }

    @Test
    void moreConnectionsThanTheDatabaseTakesAreRefusedBeforehand() {
        assertThatThrownBy(() ->
                        new ProcessBench(Site.LOCAL).check(trial("application=pgjdbc backend=jdk connections=501")))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("at most 500 --connections");
    }

    private static Trial trial(String settings) {
        Duration warmup = Duration.ofMillis(100);
        return new Trial(
                Workload.APPLICATION,
                Settings.of(settings),
                1,
                warmup,
                warmup,
                Duration.ofMillis(500),
                1,
                true,
                Site.LOCAL);
    }
}
