package dev.ringpoll.experiments.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.ringpoll.experiments.catalog.Catalog;
import dev.ringpoll.experiments.measure.FakeBench;
import dev.ringpoll.experiments.measure.Slot;
import dev.ringpoll.experiments.measure.TrialFailedException;
import dev.ringpoll.experiments.model.Experiment;
import dev.ringpoll.experiments.model.Profile;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.results.Results;
import dev.ringpoll.experiments.subjects.Trial;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RunCommandTest {
    @TempDir
    Path folder;

    @Test
    void smokeOfEverythingLeavesAWholeFolderThatNamesNoPath() throws IOException {
        var bench = new FakeBench();
        Invocation run = Invocation.run(bench, folder, "ALL --profile Smoke --tables");

        assertThat(run.status()).as(run.err()).isZero();
        assertThat(run.out()).contains("== backends", "== micro").doesNotContain("CONFIRMED", "REFUTED");
        assertThat(run.err()).contains("left").doesNotContain("\r", "\033");
        assertThat(Results.read(folder).runs()).hasSameSizeAs(bench.measured);
        assertThat(folder.resolve("report.html")).isNotEmptyFile();
        assertThat(folder.resolve("latency")).isDirectoryContaining("glob:**.hlog");
        assertThat(folder.resolve("manifest.json")).content().doesNotContain(folder.toString());
        try (var files = Files.list(folder.resolve("jmh"))) {
            assertThat(files.findFirst().orElseThrow())
                    .content()
                    .contains("avgt")
                    .doesNotContain("/opt");
        }
    }

    @Test
    void theSeedAloneDecidesTheOrderAndPairsShareTheirLoad() {
        List<Trial> first = trials("a", "scheduling --seed 1");

        assertThat(trials("b", "scheduling --seed 1")).isEqualTo(first);
        assertThat(trials("c", "scheduling --seed 2").stream()
                        .map(Trial::settings)
                        .toList())
                .isNotEqualTo(first.stream().map(Trial::settings).toList());
        assertThat(first.subList(0, 5))
                .extracting(Trial::seed)
                .containsOnly(first.getFirst().seed());
        assertThat(first.get(5).seed()).isNotEqualTo(first.getFirst().seed());
    }

    @Test
    void sizesOfARingTakeTurnsInOneRoundForEachLoad() {
        Experiment rings = Catalog.all(Profile.FULL, 2).get(2);

        assertThat(Slot.rounds(rings, 1))
                .filteredOn(round -> round.getFirst().stage().name().equals("fit"))
                .hasSize(2 * rings.stage("fit").repetitions())
                .allSatisfy(round -> assertThat(round.stream()
                                .map(slot -> slot.point().number(Setting.CONNECTIONS))
                                .distinct())
                        .hasSize(1));
    }

    @Test
    void everyContestantIsOfferedTheSameShareOfTheSlowestOnesCapacity() {
        List<Long> rates = trials("a", "applications --profile smoke --stages httpcore-latency").stream()
                .filter(trial -> trial.settings().values().containsKey("rate"))
                .map(trial -> Long.parseLong(trial.settings().values().get("rate")))
                .toList();

        assertThat(rates).hasSize(4).containsOnly(rates.getFirst());
        assertThat(rates.getFirst()).isCloseTo(50_000, within(600L));
    }

    @Test
    void aChosenStageRunsAfterTheOneThatGivesItsRateAndWithoutTheOthers() {
        assertThat(trials("a", "applications --profile smoke --stages Services-Light --contestants hybrid"))
                .extracting(trial -> trial.settings().has(Setting.SERVICE)
                        && trial.settings().has(Setting.RATE))
                .containsExactly(false, true);
        assertThat(Invocation.run(new FakeBench(), folder.resolve("b"), "applications --stages spring")
                        .err())
                .contains("--stages: 'spring' does not take part; choose from echo, httpcore,");
    }

    @Test
    void aChosenStageRunsOnceIfTheProfileLeavesItOut() {
        assertThat(trials("a", "applications --stages more-services-light --contestants hybrid-threads"))
                .extracting(Trial::settings)
                .doesNotHaveDuplicates()
                .anyMatch(settings -> settings.is(Setting.SERVICE, "jetty") && settings.has(Setting.RATE));
    }

    @Test
    void theBestIsPickedAtEachPointAndMeasuredAfresh() throws IOException {
        var bench = new FakeBench((settings, metrics) -> {
            String winner = settings.get("payload").equals("64") ? "caller" : "registered";
            if (winner.equals(settings.get("buffers"))) {
                metrics.put("server_cpu_us", 1.0);
            }
        });
        Invocation run = Invocation.run(bench, folder, "buffers --profile smoke --payload 64,1K");

        assertThat(Results.read(folder).runs())
                .filteredOn(row -> row.contestant().equals("best"))
                .extracting(row -> row.settings().toString())
                .containsExactlyInAnyOrder(
                        "backend=uring buffers=caller connections=256 payload=64",
                        "backend=uring buffers=registered connections=256 payload=1024");
        assertThat(run.out()).contains("the ranking flips: caller at payload=64; registered at payload=1024");
    }

    @Test
    void flagsReplaceAxesAndClaimsFollow() {
        var bench = new FakeBench();
        Invocation run = Invocation.run(
                bench,
                folder,
                "backends --connections 1k --payload 16KiB --contestants JDK,epoll,uring --repetitions 2 --rate 500");

        assertThat(bench.measured)
                .allSatisfy(trial -> assertThat(trial.settings().values())
                        .containsEntry("connections", "1000")
                        .containsEntry("payload", "16384")
                        .doesNotContainKey("skip-empty-read"));
        assertThat(bench.measured)
                .extracting(trial -> trial.settings().values().get("rate"))
                .containsOnly(null, "500");
        assertThat(run.out()).contains("CONFIRMED: io_uring saves CPU over our port of Go's netpoller at saturation");
    }

    @Test
    void aChosenContestantKeepsTheStagesThatItDependsOn() {
        assertThat(Invocation.run(new FakeBench(), folder, "rings buffers --profile smoke --contestants provided,best")
                        .status())
                .isZero();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            bakends                         | no experiment 'bakends'; choose from backends
            backends --payload lots         | --payload: 'lots' is not a size
            backends --connections 1,024    | a comma separates values
            backends --connections ,        | --connections needs at least one value
            backends --sq-entries 8         | --sq-entries is not an axis of backends
            backends --contestants kqueue   | 'kqueue' does not take part; choose from epoll
            backends --repetitions 0        | use 1 to 100
            applications --load-percent 101 | use 1 to 100
            all --repetitions 100           | more than the 10000 trials
            backends --profile long         | --profile
            --resume elsewhere --seed 1     | leave out --profile
            """)
    void badInputIsRefusedBeforeAnythingIsWritten(String arguments, String message) {
        Invocation run = Invocation.run(new FakeBench(), folder.resolve("out"), arguments);

        assertThat(run.status()).isEqualTo(2);
        assertThat(run.err()).contains(message).doesNotContain("\tat ");
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void aLimitThatOnlyTheLastExperimentHitsStopsTheRunAtItsStart() {
        var bench = new FakeBench();
        bench.checker = settings -> {
            if ("9000".equals(settings.get("connections"))) {
                throw new IllegalArgumentException("raise the descriptor limit");
            }
            return Optional.empty();
        };

        assertThat(Invocation.run(bench, folder, "backends scheduling").err())
                .contains("raise the descriptor limit (in scheduling/");
        assertThat(bench.measured).isEmpty();
    }

    @Test
    void anUnavailableContestantIsMarkedAndTheOthersRun() {
        var bench = new FakeBench();
        bench.checker = settings ->
                Optional.of("EPERM").filter(_ -> settings.get("backend").equals("uring"));
        Invocation run = Invocation.run(bench, folder.resolve("some"), "backends --profile smoke");

        assertThat(run.status()).isZero();
        assertThat(bench.measured)
                .extracting(trial -> trial.settings().values().get("backend"))
                .contains("jdk", "epoll", "netty-uring", "go", "c-uring")
                .doesNotContain("uring");
        assertThat(folder.resolve("some/report.html")).content().contains("uring unavailable: EPERM");
        assertThat(Invocation.run(bench, folder.resolve("none"), "rings").err())
                .contains("none of these trials: EPERM");
    }

    @Test
    void aFailedTrialIsMarkedFailsTheRunAndIsTriedAgainOnResume() {
        var dying = new FakeBench((settings, _) -> {
            if (settings.containsKey("count-syscalls") && settings.containsValue("uring")) {
                throw new TrialFailedException("=the server\ndied");
            }
        });
        Invocation run = Invocation.run(dying, folder, "backends --profile smoke");

        assertThat(run.status()).isEqualTo(1);
        assertThat(run.err()).contains("1 of 46 trials failed");
        assertThat(folder.resolve("results.csv")).content().contains("'=the server died");
        assertThat(folder.resolve("report.html")).content().contains("1 FAILED");

        var healthy = new FakeBench();
        assertThat(Invocation.of(healthy, "run", "--resume", folder).status()).isZero();
        assertThat(healthy.measured).as("its whole round").hasSize(4);
        assertThat(folder.resolve("report.html")).content().doesNotContain("1 FAILED");
    }

    @Test
    void runsWithHighStealAreKeptAndMarked() {
        var bench = new FakeBench((_, metrics) -> metrics.put("steal_percent", 30.0));

        assertThat(Invocation.run(bench, folder, "files").out()).contains("high steal");
        assertThat(bench.measured).hasSize(43);
    }

    @Test
    void theDefaultRunAndTheStoredOnePrintTheThreeAnswersInUnder60Lines() {
        String run = Invocation.of(new FakeBench(), "run", "--seed=1", "--out", folder)
                .out();
        String stored = Invocation.report("../paper/results", "--out", folder.resolve("stored.html"))
                .out();

        assertThat(run.replaceAll("\\s+", " "))
                .contains("Which backend? io_uring, where there is a difference.", "How large should a ring be? Let it")
                .containsPattern("against the strongest epoll \\(CPU, uring / epoll-best 0\\.6\\d+\\)")
                .contains("ahead of the strongest epoll at every rate");
        assertThat(List.of(run, stored)).allSatisfy(text -> {
            assertThat(text).contains("Which backend?", "Who should own the buffer", "How large should a ring be?");
            assertThat(text.lines()).hasSizeLessThan(60).allMatch(line -> line.length() <= 120);
        });
    }

    @Test
    void theSmallestGoodSizeIsFoundForEachKindOfRingAndForEachSizeAlone() {
        var bench = new FakeBench((settings, metrics) -> {
            int needed = settings.containsKey("ring") ? 512 : 32;
            if (Integer.parseInt(settings.getOrDefault("cq-entries", "99999")) < needed) {
                metrics.replaceAll((_, value) -> value * 1.3);
            }
        });

        assertThat(Invocation.run(
                                bench,
                                folder,
                                "rings --profile full --contestants uring,uring-cooperative --repetitions 2")
                        .out())
                .contains("uring: is within 5% of its default from 32 completion slots on, with 1,024 busy sockets")
                .contains("uring-cooperative: is within 5% of its default from 512 ")
                .contains("uring at connections=256 payload=128: sq-entries=4 cq-entries=64 pool-buffers=4");
    }

    @Test
    void listGivesQuestionsDurationsAndAxes() {
        assertThat(Invocation.of(new FakeBench(), "list").out())
                .contains("rings: Does a ring", "trials)", "--sq-entries");
    }

    private List<Trial> trials(String name, String arguments) {
        var bench = new FakeBench();
        assertThat(Invocation.run(bench, folder.resolve(name), arguments).status())
                .isZero();
        return bench.measured;
    }
}
