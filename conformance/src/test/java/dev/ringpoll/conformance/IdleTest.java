package dev.ringpoll.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class IdleTest {
    private static final int READS = 2000;
    private static final Duration SILENCE = Duration.ofSeconds(5);

    /** As many configurations share one silence as the descriptor limit allows. */
    @Test
    @Timeout(300)
    void blockedReadsCostNoCpuNoIowaitAndNoWorkersAndTheMonitorSleeps() throws Exception {
        List<Config> configs = Config.selected().stream()
                .filter(config -> !config.needsUring() || Config.uringExpected())
                .toList();
        int together = Math.clamp((Proc.descriptorLimit() - 1000) / READS, 1, Config.values().length);
        for (int from = 0; from < configs.size(); from += together) {
            watch(configs.subList(from, Math.min(configs.size(), from + together)));
        }
    }

    private static void watch(List<Config> configs) throws Exception {
        List<RuntimeFixture> fixtures = new ArrayList<>();
        try {
            Map<Config, Set<Path>> threads = new EnumMap<>(Config.class);
            List<Task<Integer>> reads = new ArrayList<>();
            for (Config config : configs) {
                Set<Path> others = Proc.runtimeThreads();
                RuntimeFixture fixture = config.start(2);
                fixtures.add(fixture);
                reads.addAll(fixture.blockedReads(fixture.ends(READS)));
                Set<Path> own = Proc.runtimeThreads();
                own.removeAll(others);
                assertThat(own).isNotEmpty();
                threads.put(config, own);
            }
            Set<Path> all = Proc.runtimeThreads();
            Wait.untilSteady(
                    "the runtimes go to sleep",
                    Duration.ofMillis(100),
                    () -> Proc.cpu(all).toMillis());
            Set<Path> monitors = Proc.threads("ringpoll-monito");
            assertThat(monitors).isNotEmpty();
            long monitorRuns = Proc.timesScheduled(monitors);
            int workers = Proc.threads("iou-wrk").size();
            Map<Config, Duration> cpu = new EnumMap<>(Config.class);
            threads.forEach((config, own) -> cpu.put(config, Proc.cpu(own)));

            // The count is the machine's, but a ring that waits as iowait would be in every sample.
            long leastInIowait = Long.MAX_VALUE;
            for (int sample = 0; sample < 50; sample++) {
                Thread.sleep(SILENCE.dividedBy(50));
                leastInIowait = Math.min(leastInIowait, Proc.tasksInIowait());
            }

            threads.forEach((config, own) -> assertThat(Proc.cpu(own).minus(cpu.get(config)))
                    .as("CPU of %s", config)
                    .isLessThan(SILENCE.dividedBy(100)));
            assertThat(Proc.timesScheduled(monitors) - monitorRuns)
                    .as("monitor wake-ups")
                    .isLessThanOrEqualTo(10L * monitors.size());
            assertThat(Proc.threads("iou-wrk")).hasSizeLessThanOrEqualTo(workers);
            assertThat(reads.stream().filter(Task::isDone)).isEmpty();
            if (Proc.kernelAtLeast(6, 15)) {
                assertThat(leastInIowait).as("tasks in iowait throughout").isZero();
            }
        } finally {
            for (RuntimeFixture fixture : fixtures) {
                fixture.close();
            }
        }
    }
}
