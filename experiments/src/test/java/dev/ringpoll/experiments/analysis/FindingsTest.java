package dev.ringpoll.experiments.analysis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.ringpoll.experiments.analysis.Evidence.Outcome;
import dev.ringpoll.experiments.cli.Invocation;
import dev.ringpoll.experiments.measure.FakeBench;
import dev.ringpoll.experiments.model.Claim;
import dev.ringpoll.experiments.model.Metric;
import dev.ringpoll.experiments.model.Verdict;
import dev.ringpoll.experiments.results.Results;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FindingsTest {
    @TempDir
    Path folder;

    /** The claim is that uring costs less than epoll, which costs 6. */
    @ParameterizedTest
    @CsvSource(textBlock = """
            # server, machine, scatter, repetitions, verdict
            4,    4,  0,    5, CONFIRMED
            9,    9,  0,    5, REFUTED
            6.05, 6,  0,    5, NO_DIFFERENCE
            6,    6,  0.3,  5, UNDECIDED
            4,    7,  0,    5, UNDECIDED
            6,    9,  0,    5, UNDECIDED
            4,    4,  0,    1, UNDECIDED
            """)
    void theVerdictFollowsTheData(double server, double machine, double scatter, int repetitions, Verdict verdict)
            throws IOException {
        var calls = new AtomicInteger();
        Findings findings = findings(
                "files --profile smoke --contestants epoll,uring --repetitions " + repetitions, (settings, metrics) -> {
                    if (settings.get("backend").equals("uring")) {
                        metrics.put("server_cpu_us", server * (1 + scatter * (calls.incrementAndGet() % 3 - 1)));
                        metrics.put("machine_cpu_us", machine);
                    }
                });

        assertThat(findings.claims().getFirst().verdict()).isEqualTo(verdict);
    }

    @ParameterizedTest
    @CsvSource({"0.95, 0.965, excludes 1", "0.6, 1.5, too wide"})
    void anUndecidedComparisonSaysWhy(double oddRatio, double evenRatio, String reason) throws IOException {
        var calls = new AtomicInteger();
        Findings findings =
                findings("files --profile smoke --contestants epoll,uring --repetitions 4", (settings, metrics) -> {
                    double cost = 6;
                    if (settings.get("backend").equals("uring")) {
                        cost *= calls.incrementAndGet() % 2 == 1 ? oddRatio : evenRatio;
                    }
                    metrics.put("server_cpu_us", cost);
                });

        Evidence evidence = findings.claims().getFirst().evidence().getFirst();
        assertThat(evidence.outcome()).isEqualTo(Outcome.UNDECIDED);
        assertThat(evidence.reason()).contains(reason);
    }

    @Test
    void pairingCancelsDriftThatHitsBothContestants() throws IOException {
        var calls = new AtomicInteger();
        Findings findings =
                findings("files --profile smoke --contestants epoll,uring --repetitions 4", (_, metrics) -> {
                    double drift = Math.pow(3, Math.floorDiv(calls.getAndIncrement(), 2));
                    metrics.computeIfPresent("server_cpu_us", (_, cost) -> cost * drift);
                });

        Estimate effect = findings.claims().getFirst().evidence().getFirst().effect();
        assertThat(effect.low()).isGreaterThan(0.63);
        assertThat(effect.high()).isLessThan(0.70);
    }

    @ParameterizedTest
    @CsvSource({"200000, LIFTED", "100, CONFIRMED"})
    void aLimitOfEarlyKernelsIsLiftedOnlyIfATinyRingServes(double rate, Verdict verdict) throws IOException {
        Findings findings = findings("rings --profile full --contestants tiny-ring,large-ring", (settings, metrics) -> {
            if (settings.get("sq-entries").equals("8")) {
                metrics.put("requests_per_s", rate);
            }
        });

        assertThat(findings.claims().getFirst().verdict()).isEqualTo(verdict);
        assertThat(findings.claims().getFirst().evidence().getFirst().noiseFloor())
                .isBetween(0.001, 0.06);
    }

    @Test
    void theDefaultMissesAtTheOnePointWhereItIsDearer() throws IOException {
        Findings findings = findings(
                "buffers --profile smoke --connections 1,9000 --contestants uring,best,caller --repetitions 4",
                (settings, metrics) -> {
                    if (!settings.containsKey("buffers")
                            && settings.get("connections").equals("9000")) {
                        metrics.replaceAll((_, value) -> value * 1.5);
                    }
                });

        Findings.OfClaim claim = findings.claims().getLast();
        assertThat(claim.verdict()).isEqualTo(Verdict.CONFIRMED);
        assertThat(claim.evidence()).extracting(Evidence::outcome).containsExactly(Outcome.HOLDS, Outcome.FAILS);
    }

    @ParameterizedTest
    @CsvSource({"2, UNDECIDED", "8, CONFIRMED"})
    void sharingAPollerIsJudgedOnlyWithFourCpus(int cpus, Verdict verdict) throws IOException {
        var bench = new FakeBench((settings, metrics) -> {
            if (settings.containsKey("epoll-per-processor")) {
                metrics.put("server_cpu_us", 4.0);
                metrics.put("machine_cpu_us", 4.0);
            }
        });
        Invocation.run(bench, folder, "scheduling --profile smoke --repetitions 4");
        Path manifest = folder.resolve("manifest.json");
        Files.writeString(manifest, Files.readString(manifest).replaceAll("\"cpus\" : \\d+", "\"cpus\" : " + cpus));

        assertThat(Findings.of(Results.read(folder)).getFirst().claims().get(1).verdict())
                .isEqualTo(verdict);
    }

    @Test
    void percentilesComeFromMergedHistogramsAndLimitedPointsAreMarked() throws IOException {
        var calls = new AtomicInteger();
        Findings findings =
                findings("scheduling --profile smoke --contestants epoll-no-handoff --repetitions 3", (_, metrics) -> {
                    metrics.put("server_cpu_us", calls.incrementAndGet() == 3 ? 1000.0 : 1.0);
                    metrics.put("generator_limited", 1.0);
                });

        // Two thirds of all samples are fast, so the median is their p75: 20 us. The runs' medians average 4,700 us.
        Cell cell = findings.cells().of(findings.stages().getFirst()).getFirst();
        assertThat(cell.estimate(Metric.P50_US).orElseThrow().value()).isCloseTo(20, within(0.2));
        assertThat(cell.marks()).contains(Mark.GENERATOR_LIMITED);
    }

    @Test
    void aRatioIsNotEstimatedFromThePairsThatHappenToHaveALogarithm() throws IOException {
        var calls = new AtomicInteger();
        Findings findings = findings("files --contestants epoll,uring --repetitions 4", (_, metrics) -> {
            if (calls.incrementAndGet() == 3) {
                metrics.put("server_cpu_us", 0.0);
            }
        });

        Evidence evidence = findings.claims().getFirst().evidence().getFirst();
        assertThat(evidence.effect()).isNull();
        assertThat(evidence.outcome()).isEqualTo(Outcome.UNDECIDED);
    }

    /** The sweep's rates are 10,000, 50,000, 100,000 and 200,000. Plain epoll costs 6, and its variant 5. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            6 6 4.1667 4 | 'overtakes the strongest epoll at 7[01],\\d00/s \\[(?:6\\d,\\d00|70,[0-7]00)/s to 7\\d,\\d00/s]'
            4 6 4.1667 4 | overtakes the strongest epoll at 7[01],
            4 4 4 4      | is ahead of the strongest epoll at every rate from 10,000/s
            4 4 4 5.5    | does not overtake the strongest epoll up to 200,000/s
            6 6 6 5      | does not clearly overtake
            """)
    void theSweepNamesTheRateFromWhichOnIoUringIsAhead(String costs, String sentence) throws IOException {
        List<String> rates = List.of("10000", "50000", "100000", "200000");
        Findings findings = findings(
                "backends --profile full --contestants epoll,epoll-best,uring --rate " + String.join(",", rates),
                (settings, metrics) -> {
                    int rate = rates.indexOf(settings.getOrDefault("rate", "10000"));
                    double factor = settings.get("backend").equals("uring")
                            ? Double.parseDouble(costs.split(" ", -1)[rate]) / 4
                            : settings.containsKey("skip-empty-read") ? 5.0 / 6 : 1;
                    metrics.replaceAll((_, value) -> value * factor);
                });

        assertThat(findings.crossovers())
                .hasSize(2)
                .allSatisfy(line -> assertThat(line).containsPattern(sentence));
    }

    @Test
    void anUndeclaredComparisonTakesTheMarginOfAClaimOnItsMetricOrElseTheUsualOne() throws IOException {
        Findings findings = findings("scheduling --profile smoke", (_, _) -> {});

        assertThat(findings.margin(Metric.THREADS)).isEqualTo(Claim.TAIL_MARGIN);
        assertThat(findings.margin(Metric.P99_US)).isEqualTo(Claim.TAIL_MARGIN);
        assertThat(findings.margin(Metric.SERVER_CPU_US)).isEqualTo(Claim.COST_MARGIN);
    }

    private Findings findings(String arguments, FakeBench.Twist twist) throws IOException {
        Invocation run = Invocation.run(new FakeBench(twist), folder, arguments);
        assertThat(run.status()).as(run.err()).isZero();
        return Findings.of(Results.read(folder)).getFirst();
    }
}
