package dev.ringpoll.experiments.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CatalogTest {
    @Test
    void quickStaysInsideItsBudgets() {
        Map<String, Integer> budgets = Map.ofEntries(
                Map.entry("stalls", 36),
                Map.entry("sharding", 24),
                Map.entry("deadlines", 30),
                Map.entry("files", 36),
                Map.entry("peers", 255),
                Map.entry("applications", 60),
                Map.entry("parked", 16),
                Map.entry("batching", 50),
                Map.entry("gap", 85),
                Map.entry("sizing", 156),
                Map.entry("defaults", 110));
        int byDefault = 0;
        for (Experiment experiment : Catalog.all(Profile.QUICK, 2)) {
            if (Catalog.DEFAULT_NAMES.contains(experiment.name())) {
                byDefault += experiment.trials();
            } else {
                assertThat(experiment.trials()).as(experiment.name()).isBetween(1, budgets.get(experiment.name()));
            }
        }
        assertThat(byDefault).isBetween(1, 153);
    }

    @Test
    void smokeTakesSecondsAndFullFourHoursWithNoExperimentOverOne() {
        assertThat(Catalog.all(Profile.SMOKE, 2))
                .allSatisfy(
                        experiment -> assertThat(Profile.SMOKE.expectedTrial().multipliedBy(experiment.trials()))
                                .isLessThan(Duration.ofSeconds(45)));
        assertThat(Catalog.all(Profile.FULL, 2))
                .allSatisfy(
                        experiment -> assertThat(Profile.FULL.expectedTrial().multipliedBy(experiment.trials()))
                                .isLessThan(Duration.ofHours(1)));
        int trials = Catalog.all(Profile.FULL, 2).stream()
                .mapToInt(Experiment::trials)
                .sum();
        assertThat(Profile.FULL.expectedTrial().multipliedBy(trials))
                .isBetween(Duration.ofMinutes(220), Duration.ofMinutes(260));
    }

    @Test
    void fullGivesEveryPrimaryComparisonTenPairsAndANoiseFloor() {
        for (Experiment experiment : Catalog.all(Profile.FULL, 2)) {
            for (Claim claim : experiment.claims()) {
                for (Comparison comparison : claim.comparisons()) {
                    Stage stage = experiment.stage(comparison.quantity().stage());
                    assertThat(stage.repetitions()).as(claim.text()).isGreaterThanOrEqualTo(10);
                }
                assertThat(experiment.stages())
                        .flatExtracting(Stage::contestants)
                        .anyMatch(it -> it.twinOf() != null);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void namesAreUniqueAndOfferedLoadHasACapacityMeasuredBeforeIt(Profile profile) {
        for (Experiment experiment : Catalog.all(profile, 2)) {
            List<Stage> stages = experiment.stages();
            assertThat(stages).extracting(Stage::name).doesNotHaveDuplicates();
            for (Stage stage : stages) {
                assertThat(stage.contestants()).extracting(Contestant::name).doesNotHaveDuplicates();
                for (Flags point : stage.points()) {
                    if (point.has(Flags.LOAD_PERCENT)) {
                        Stage capacity = experiment.stage(stage.capacityFrom());
                        assertThat(stages.indexOf(capacity)).isLessThan(stages.indexOf(stage));
                        assertThat(capacity.repetitions()).isPositive();
                        assertThat(capacity.points()).as(stage.name()).anyMatch(point::agreesWith);
                    }
                }
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void bufferPoliciesAreComparedOnOneWritePath(Profile profile) {
        assertThat(Buffers.declare(profile).stages())
                .flatExtracting(Stage::contestants)
                .filteredOn(contestant -> contestant.settings().has("buffers"))
                .extracting(contestant -> contestant.settings().value("writes").orElseThrow())
                .containsOnly("ring");
    }
}
