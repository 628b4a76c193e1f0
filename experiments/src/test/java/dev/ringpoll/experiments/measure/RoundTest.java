package dev.ringpoll.experiments.measure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringpoll.experiments.load.Errors;
import dev.ringpoll.experiments.load.Phase;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.experiments.model.Workload;
import dev.ringpoll.experiments.subjects.Measurement;
import dev.ringpoll.experiments.subjects.Metrics;
import dev.ringpoll.experiments.subjects.Site;
import dev.ringpoll.experiments.subjects.Subject;
import dev.ringpoll.experiments.subjects.Trial;
import dev.ringpoll.experiments.subjects.TrialOutcome;
import dev.ringpoll.experiments.subjects.Window;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Gatherers;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.Test;

/** Tests the trial loop with scripted subjects, which record the order of their windows. */
class RoundTest {
    private static final int CYCLES = 40;

    private final List<String> turns = new ArrayList<>();

    @Test
    void everyCycleGivesEachContestantOneWindowInAnOrderThatVaries() throws Exception {
        measure(Map.of("a", _ -> window(1_000, 0), "b", _ -> window(1_000, 0), "c", _ -> window(1_000, 0)));

        List<List<String>> cycles =
                turns.stream().gather(Gatherers.windowFixed(3)).toList();
        assertThat(cycles).hasSizeGreaterThanOrEqualTo(CYCLES);
        assertThat(cycles).allSatisfy(cycle -> assertThat(cycle).containsExactlyInAnyOrder("a", "b", "c"));
        assertThat(cycles).extracting(List::getFirst).contains("a", "b", "c");
    }

    @Test
    void windowsInWhichTheJitRanAreRepeatedAndLeftOutOfTheFigures() throws Exception {
        var outcomes = measure(Map.of("late", turn -> turn % 10 == 3 ? window(777_000, 500_000) : window(1_000, 0)));

        Map<String, Double> metrics = ((Measurement) outcomes.get("late")).metrics();
        assertThat(metrics).containsEntry("server_cpu_us", 1.0).containsEntry("windows", (double) CYCLES);
        assertThat(metrics).containsEntry("lag_p99_us", 1.0).containsEntry("generator_busy_percent", 50.0);
        assertThat(metrics.get("windows_set_aside"))
                .isEqualTo(turns.size() - CYCLES)
                .isPositive();
    }

    @Test
    void windowsInWhichTheJitRanCanBeKept() throws Exception {
        var outcomes = measure(
                Map.of("late", turn -> turn % 10 == 3 ? window(777_000, 500_000) : window(1_000, 0)),
                "keep-jit-windows=true");

        assertThat(((Measurement) outcomes.get("late")).metrics().get("server_cpu_us"))
                .isGreaterThan(10);
    }

    @Test
    void aJitThatNeverRestsIsMeasuredInTheEndAndShowsInTheFigures() throws Exception {
        var outcomes = measure(Map.of("restless", _ -> window(1_000_000, 500_000)));

        assertThat(((Measurement) outcomes.get("restless")).metrics()).containsEntry("jit_cpu_percent", 50.0);
        assertThat(turns).hasSizeBetween(4 * CYCLES, 6 * CYCLES);
    }

    @Test
    void aCostThatStillFallsIsMarkedUnsteady() throws Exception {
        var outcomes =
                measure(Map.of("level", _ -> window(1_000, 0), "falling", turn -> window(100_000 / (turn + 9), 0)));

        assertThat(((Measurement) outcomes.get("level")).metrics()).containsEntry("steady", 1.0);
        assertThat(((Measurement) outcomes.get("falling")).metrics()).containsEntry("steady", 0.0);
    }

    @Test
    void aContestantThatFailsDropsOutAndTheOthersFinish() throws Exception {
        var outcomes = measure(Map.of("sound", _ -> window(1_000, 0), "frail", turn -> {
            if (turn == 5) {
                throw new IOException("it broke");
            }
            return window(1_000, 0);
        }));

        assertThat(outcomes.get("frail")).isEqualTo(new TrialOutcome.Failure("it broke"));
        assertThat(((Measurement) outcomes.get("sound")).metrics()).containsEntry("windows", (double) CYCLES);
        assertThat(turns).filteredOn("frail"::equals).hasSize(6);
    }

    private static Window window(long cpuNanos, long jitNanos) {
        var lag = new Histogram(3);
        lag.recordValue(cpuNanos);
        var load = new Phase(1, Errors.NONE, 1_000_000, 0, jitNanos > 0 ? 100 : 50, List.of(), lag);
        return new Window(1, 1_000_000, cpuNanos, 0, cpuNanos, jitNanos, new Histogram(3), load);
    }

    private Map<String, TrialOutcome> measure(Map<String, Script> scripts) throws Exception {
        return measure(scripts, "");
    }

    private Map<String, TrialOutcome> measure(Map<String, Script> scripts, String settings) throws Exception {
        List<String> names = scripts.keySet().stream().sorted().toList();
        List<Trial> trials = names.stream()
                .map(name -> new Trial(
                        Workload.ECHO,
                        Settings.of("backend=" + name + " " + settings),
                        1,
                        Duration.ZERO,
                        Duration.ZERO,
                        Subject.Windowed.USUAL_WINDOW.multipliedBy(CYCLES),
                        7,
                        true,
                        Site.LOCAL))
                .toList();
        List<TrialOutcome> outcomes = Round.measure(trials, List.of(0), (trial, _) -> {
            String name = trial.settings().values().get("backend");
            return new Scripted(name, scripts.get(name));
        });
        return names.stream().collect(Collectors.toMap(name -> name, name -> outcomes.get(names.indexOf(name))));
    }

    private interface Script {
        Window window(int turn) throws IOException;
    }

    private final class Scripted implements Subject.Windowed {
        private final String name;
        private final Script script;
        private int turn;

        Scripted(String name, Script script) {
            this.name = name;
            this.script = script;
        }

        @Override
        public void warm() {}

        @Override
        public Duration shortestWindow() {
            return Subject.Windowed.USUAL_WINDOW;
        }

        @Override
        public Window measure(Duration length) throws IOException {
            turns.add(name);
            return script.window(turn++);
        }

        @Override
        public Measurement finish(Metrics metrics) {
            return metrics.toMeasurement();
        }
    }
}
