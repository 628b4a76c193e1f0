package dev.ringpoll.experiments.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.ringpoll.experiments.results.Results;
import dev.ringpoll.experiments.results.Run;
import dev.ringpoll.experiments.trial.Bench;
import dev.ringpoll.experiments.trial.Measurement;
import dev.ringpoll.experiments.trial.Trial;
import dev.ringpoll.experiments.trial.TrialFailedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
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
        Invocation run = Invocation.run(bench, folder, "ALL --profile Smoke");

        assertThat(run.status()).as(run.err()).isZero();
        assertThat(run.out()).contains("== backends", "== defaults").doesNotContain("CONFIRMED", "REFUTED", "MET:");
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
        List<Trial> first = trials("a", "deadlines --seed 1");

        assertThat(trials("b", "deadlines --seed 1")).isEqualTo(first);
        assertThat(trials("c", "deadlines --seed 2").stream()
                        .map(Trial::settings)
                        .toList())
                .isNotEqualTo(first.stream().map(Trial::settings).toList());
        assertThat(first.subList(0, 5))
                .extracting(Trial::seed)
                .containsOnly(first.getFirst().seed());
        assertThat(first.get(5).seed()).isNotEqualTo(first.getFirst().seed());
    }

    @Test
    void everyContestantIsOfferedTheSameShareOfTheSlowestOnesCapacity() {
        List<Long> rates = trials("a", "backends --profile smoke").stream()
                .filter(trial -> trial.settings().containsKey("rate"))
                .map(trial -> Long.parseLong(trial.settings().get("rate")))
                .toList();

        assertThat(rates).hasSize(2).containsOnly(rates.getFirst());
        assertThat(rates.getFirst()).isCloseTo(50_000, within(600L));
    }

    @Test
    void theBestIsPickedAtEachPointAndMeasuredAfresh() throws IOException {
        var bench = new FakeBench((settings, metrics) -> {
            String winner = settings.get("payload").equals("64") ? "caller" : "registered";
            if (winner.equals(settings.get("buffers"))) {
                metrics.put("server_cpu_us", 1.0);
            }
        });
        Invocation run = Invocation.run(bench, folder, "defaults --profile smoke --payload 64,1K");

        assertThat(Results.read(folder).runs())
                .filteredOn(row -> row.contestant().equals("best"))
                .extracting(row -> row.settings().toString())
                .containsExactlyInAnyOrder(
                        "backend=uring buffers=caller connections=256 payload=64",
                        "backend=uring buffers=registered connections=256 payload=1024");
        assertThat(run.out()).contains("the ranking flips: caller at payload=64; registered at payload=1024");
    }

    @Test
    void flagsReplaceAxesAndClaimsFollowButTargetsDoNot() {
        var bench = new FakeBench();
        Invocation run = Invocation.run(
                bench,
                folder,
                "backends --connections 1k --payload 16KiB --contestants JDK,epoll,uring --repetitions 2 --rate 500");

        assertThat(bench.measured)
                .allSatisfy(trial -> assertThat(trial.settings())
                        .containsEntry("connections", "1000")
                        .containsEntry("payload", "16384")
                        .doesNotContainKey("skip-empty-read"));
        assertThat(bench.measured)
                .extracting(trial -> trial.settings().get("rate"))
                .containsOnly(null, "500");
        assertThat(run.out())
                .contains("CONFIRMED: io_uring costs less CPU than our port of Go's netpoller at saturation")
                .contains("UNDECIDED: uring takes at most 0.50");
    }

    @Test
    void aChosenContestantKeepsTheStagesThatItDependsOn() {
        assertThat(Invocation.run(new FakeBench(), folder, "rings defaults --profile smoke --contestants provided,best")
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
            backends --load-percent 101     | use 1 to 100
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

        assertThat(Invocation.run(bench, folder, "backends parked").err())
                .contains("raise the descriptor limit (in parked/");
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
                .extracting(trial -> trial.settings().get("backend"))
                .containsOnly("jdk", "epoll", "netty-epoll", "netty-uring", "go", "c-epoll", "c-uring");
        assertThat(folder.resolve("some/report.html")).content().contains("uring unavailable: EPERM");
        assertThat(Invocation.run(bench, folder.resolve("none"), "rings").err())
                .contains("none of these trials: EPERM");
    }

    @Test
    void aFailedTrialIsMarkedFailsTheRunAndIsTriedAgainOnResume() {
        var dying = new FakeBench((settings, _) -> {
            if (settings.containsKey("skip-empty-read")) {
                throw new TrialFailedException("=the server\ndied");
            }
        });
        Invocation run = Invocation.run(dying, folder, "backends --profile smoke");

        assertThat(run.status()).isEqualTo(1);
        assertThat(run.err()).contains("1 of 15 trials failed");
        assertThat(folder.resolve("results.csv")).content().contains("'=the server died");
        assertThat(folder.resolve("report.html")).content().contains("1 FAILED");

        var healthy = new FakeBench();
        assertThat(Invocation.of(healthy, "run", "--resume", folder).status()).isZero();
        assertThat(healthy.measured).hasSize(1);
        assertThat(folder.resolve("report.html")).content().doesNotContain("1 FAILED");
    }

    @Test
    void aRunWithStealIsRepeatedKeptAndLeftOutOfTheFigures() throws IOException {
        var calls = new AtomicInteger();
        var bench = new FakeBench((_, metrics) -> {
            if (calls.incrementAndGet() == 1) {
                metrics.put("steal_percent", 30.0);
                metrics.put("server_cpu_us", 777.0);
            }
        });
        Invocation run = Invocation.run(bench, folder, "deadlines --profile smoke");

        assertThat(bench.measured.get(1)).isEqualTo(bench.measured.get(0));
        assertThat(Results.read(folder).runs().getFirst().status()).isEqualTo(Run.Status.REPEATED);
        assertThat(run.out()).contains("1 set aside and repeated").doesNotContain(" 777 ");
    }

    @Test
    void aRepeatedRunKeepsItsPercentilesButNoLatencyLog() throws IOException {
        var stolenOnce = new AtomicBoolean();
        var bench = new FakeBench((settings, metrics) -> {
            if (settings.containsKey("rate") && !stolenOnce.getAndSet(true)) {
                metrics.put("steal_percent", 30.0);
            }
        });
        Invocation.run(bench, folder, "backends --profile smoke");

        Results results = Results.read(folder);
        List<Run> openLoop = results.runs().stream()
                .filter(run -> run.metrics().containsKey("p99_us"))
                .toList();
        assertThat(openLoop).extracting(Run::status).startsWith(Run.Status.REPEATED, Run.Status.OK);
        assertThat(results.latency(openLoop.get(0)).getTotalCount()).isZero();
        assertThat(results.latency(openLoop.get(1)).getTotalCount()).isPositive();
    }

    @Test
    void windowsThatTheBenchSetAsideAreKeptAndLeftOutOfTheFigures() throws IOException {
        var fake = new FakeBench();
        var stolen =
                new Measurement(new TreeMap<>(Map.of("steal_percent", 30.0, "server_cpu_us", 777.0)), List.of(), null);
        Bench bench = new Bench() {
            @Override
            public Optional<String> check(Trial trial) {
                return fake.check(trial);
            }

            @Override
            public Measurement measure(Trial trial) throws TrialFailedException, InterruptedException {
                Measurement kept = fake.measure(trial);
                return new Measurement(kept.metrics(), kept.latencyIntervals(), null, null, List.of(stolen));
            }
        };

        assertThat(Invocation.run(bench, folder, "deadlines --profile smoke").out())
                .contains("1 set aside and repeated")
                .doesNotContain(" 777 ");
        assertThat(Results.read(folder).runs()).hasSize(2 * fake.measured.size());
    }

    @Test
    void repeatsAreBoundedOnAMachineThatAlwaysSteals() {
        var bench = new FakeBench((_, metrics) -> metrics.put("steal_percent", 30.0));

        assertThat(Invocation.run(bench, folder, "deadlines").out()).contains("high steal");
        assertThat(bench.measured).hasSize(30 + 3);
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
