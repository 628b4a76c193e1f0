package dev.ringpoll.experiments.analysis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.ringpoll.experiments.analysis.Evidence.Outcome;
import dev.ringpoll.experiments.catalog.Claim;
import dev.ringpoll.experiments.catalog.Metric;
import dev.ringpoll.experiments.catalog.Verdict;
import dev.ringpoll.experiments.results.Results;
import dev.ringpoll.experiments.run.FakeBench;
import dev.ringpoll.experiments.run.Invocation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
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
        Findings findings = findings("rings --contestants tiny-ring,large-ring", (settings, metrics) -> {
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
                "defaults --profile smoke --connections 1,9000 --contestants uring,best,caller --repetitions 4",
                (settings, metrics) -> {
                    if (!settings.containsKey("buffers")
                            && settings.get("connections").equals("9000")) {
                        metrics.replaceAll((_, value) -> value * 1.5);
                    }
                });

        Findings.OfClaim claim = findings.claims().getFirst();
        assertThat(claim.verdict()).isEqualTo(Verdict.CONFIRMED);
        assertThat(claim.evidence()).extracting(Evidence::outcome).containsExactly(Outcome.HOLDS, Outcome.FAILS);
    }

    @ParameterizedTest
    @CsvSource({"1.0, HOLDS", "1.03, UNDECIDED", "1.2, FAILS"})
    void aTargetIsJudgedByItsWholeInterval(double factor, Outcome outcome) throws IOException {
        var calls = new AtomicInteger();
        Findings findings = findings("deadlines", (settings, metrics) -> {
            boolean moving = settings.containsKey("deadline-ms");
            double wobble = moving && calls.incrementAndGet() % 3 == 0 ? 1.005 : 0.999;
            metrics.put("server_cpu_us", moving ? factor * wobble : 1);
        });

        assertThat(findings.targets().getFirst().outcome()).isEqualTo(outcome);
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
        Invocation.run(bench, folder, "sharding --profile smoke --repetitions 4");
        Path manifest = folder.resolve("manifest.json");
        Files.writeString(manifest, Files.readString(manifest).replaceAll("\"cpus\" : \\d+", "\"cpus\" : " + cpus));

        assertThat(Findings.of(Results.read(folder))
                        .getFirst()
                        .claims()
                        .getLast()
                        .verdict())
                .isEqualTo(verdict);
    }

    @Test
    void percentilesComeFromMergedHistogramsAndLimitedPointsAreMarked() throws IOException {
        var calls = new AtomicInteger();
        Findings findings = findings("stalls --profile smoke --contestants epoll --repetitions 3", (_, metrics) -> {
            metrics.put("server_cpu_us", calls.incrementAndGet() == 3 ? 1000.0 : 1.0);
            metrics.put("generator_limited", 1.0);
        });

        // Two thirds of all samples are fast, so the median is their p75: 20 us. The runs' medians average 4,700 us.
        Cell cell = findings.cells().of(findings.stages().getFirst()).getFirst();
        assertThat(cell.estimate(Metric.P50_US).orElseThrow().value()).isCloseTo(20, within(0.2));
        assertThat(cell.marks()).contains("generator-limited");
    }

    /** From 900 connections to 9,000, C's cost doubles. */
    @ParameterizedTest
    @CsvSource({"1.5, HOLDS", "3, FAILS"})
    void growthIsJudgedAgainstTheBaselinesGrowth(double growth, Outcome outcome) throws IOException {
        Findings findings = findings("peers --contestants uring,c-uring", (settings, metrics) -> {
            if (settings.get("connections").equals("9000")) {
                double factor = settings.get("backend").equals("uring") ? growth : 2;
                metrics.computeIfPresent("server_cpu_us", (_, cost) -> cost * factor);
            }
        });

        Evidence evidence = findings.targets().getLast().evidence().getFirst();
        assertThat(evidence.effect().value()).isCloseTo(growth / 2, within(0.05));
        assertThat(evidence.outcome()).isEqualTo(outcome);
    }

    @Test
    void growthIsNotEstimatedFromThePairsThatHappenToHaveALogarithm() throws IOException {
        var calls = new AtomicInteger();
        Findings findings = findings("peers --contestants uring,c-uring --repetitions 4", (settings, metrics) -> {
            boolean grown = settings.get("backend").equals("uring")
                    && settings.get("connections").equals("9000");
            if (grown && calls.incrementAndGet() % 3 == 0) {
                metrics.put("server_cpu_us", 0.0);
            }
        });

        Evidence evidence = findings.targets().getLast().evidence().getFirst();
        assertThat(evidence.effect()).isNull();
        assertThat(evidence.outcome()).isEqualTo(Outcome.UNDECIDED);
    }

    @Test
    void anUndeclaredComparisonTakesTheMarginOfAClaimOnItsMetricOrElseTheUsualOne() throws IOException {
        Findings findings = findings("parked --profile smoke", (_, _) -> {});

        assertThat(findings.margin(Metric.THREADS)).isEqualTo(Claim.TAIL_MARGIN);
        assertThat(findings.margin(Metric.P99_US)).isEqualTo(Claim.TAIL_MARGIN);
        assertThat(findings.margin(Metric.SERVER_CPU_US)).isEqualTo(Claim.COST_MARGIN);
    }

    private Findings findings(String arguments, FakeBench.Twist twist) throws IOException {
        Invocation run = Invocation.run(new FakeBench(twist), folder, arguments + " --seed 1");
        assertThat(run.status()).as(run.err()).isZero();
        return Findings.of(Results.read(folder)).getFirst();
    }
}
