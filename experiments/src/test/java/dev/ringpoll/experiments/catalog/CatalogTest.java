package dev.ringpoll.experiments.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringpoll.experiments.analysis.Findings;
import dev.ringpoll.experiments.measure.ProcessBench;
import dev.ringpoll.experiments.measure.Runner;
import dev.ringpoll.experiments.measure.Slot;
import dev.ringpoll.experiments.model.Claim;
import dev.ringpoll.experiments.model.Comparison;
import dev.ringpoll.experiments.model.Contestant;
import dev.ringpoll.experiments.model.Experiment;
import dev.ringpoll.experiments.model.Profile;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.experiments.model.Stage;
import dev.ringpoll.experiments.results.Environment;
import dev.ringpoll.experiments.results.Manifest;
import dev.ringpoll.experiments.results.ResultFolder;
import dev.ringpoll.experiments.subjects.Site;
import java.lang.invoke.MethodHandles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CatalogTest {
    @Tag("slow")
    @Test
    void theManualsExampleRunsUnderSmoke(@TempDir Path folder) throws Exception {
        String manual = Files.readString(Path.of("../docs/develop/extending.md"));
        Path source = Files.writeString(
                folder.resolve("Example.java"), """
                package dev.ringpoll.experiments.catalog;
                import static dev.ringpoll.experiments.catalog.Contestants.*;
                import static dev.ringpoll.experiments.model.Claim.*;
                import static dev.ringpoll.experiments.model.Metric.*;
                import dev.ringpoll.experiments.model.*;
                import java.util.List;
                class Example { %s }
                """.formatted(manual.replaceFirst("(?s).*?```java(.*?)```.*", "$1")));
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(null, null, null, "-proc:none", "-cp", "target/classes", source.toString()))
                .isZero();
        Experiment example = Catalog.forSmoke((Experiment) MethodHandles.lookup()
                .defineClass(Files.readAllBytes(folder.resolve("Example.class")))
                .getDeclaredMethod("declare", Profile.class)
                .invoke(null, Profile.SMOKE));

        Manifest.Entry entry = Manifest.Entry.of(example, Environment.current());
        var manifest = new Manifest(Manifest.FORMAT_VERSION, "", "", Profile.SMOKE, 1, 3, 0, List.of(entry));
        try (ResultFolder results = ResultFolder.create(folder.resolve("results"), manifest)) {
            Runner runner = new Runner(new ProcessBench(Site.LOCAL), results, entry);
            for (List<Slot> round : Runner.pending(results.results(), entry)) {
                assertThat(runner.measure(round, true)).isEmpty();
            }
            assertThat(Findings.of(results.results(), entry).measured("saturated"))
                    .hasSize(1);
        }
    }

    @Test
    void fullGivesEveryClaimFivePairsOfProcessesAndANoiseFloor() {
        for (Experiment experiment : Catalog.all(Profile.FULL, 2)) {
            for (Claim claim : experiment.claims()) {
                for (Comparison comparison : claim.comparisons()) {
                    Stage stage = experiment.stage(comparison.quantity().stage());
                    assertThat(stage.repetitions()).as(claim.text()).isGreaterThanOrEqualTo(5);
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
                for (Settings point : stage.points()) {
                    if (point.has(Setting.LOAD_PERCENT) && stage.repetitions() > 0) {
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
    void bufferPoliciesAreComparedOnOneKindOfRingAndOneWritePath(Profile profile) {
        assertThat(Buffers.declare(profile).stages())
                .filteredOn(stage -> !List.of("screening", "writes").contains(stage.name()))
                .flatExtracting(Stage::contestants)
                .filteredOn(contestant -> contestant.settings().has(Setting.BUFFERS))
                .extracting(contestant -> contestant.settings().only(List.of(Setting.RING, Setting.WRITES)))
                .containsOnly(Settings.of("ring=cooperative"));
    }
}
