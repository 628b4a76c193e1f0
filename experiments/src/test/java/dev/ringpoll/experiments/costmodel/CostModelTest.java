package dev.ringpoll.experiments.costmodel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.ringpoll.experiments.analysis.Findings;
import dev.ringpoll.experiments.catalog.Catalog;
import dev.ringpoll.experiments.catalog.Costs;
import dev.ringpoll.experiments.cli.Invocation;
import dev.ringpoll.experiments.measure.FakeBench;
import dev.ringpoll.experiments.model.Profile;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.experiments.results.Results;
import dev.ringpoll.experiments.results.Run;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class CostModelTest {
    @TempDir
    Path folder;

    @Test
    void theFitRecoversThePricesThatMadeTheRuns() throws IOException {
        FittedModel fitted = fit(Prices.bench(Prices.model()), "model").orElseThrow();

        assertThat(Prices.model().prices())
                .allSatisfy((term, price) ->
                        assertThat(fitted.model().prices().get(term)).isCloseTo(price, withinPercentage(1)));
        assertThat(fitted.model().ratios().get(Variant.READINESS)).isCloseTo(1.03, within(0.005));
        assertThat(fitted.accuracy(Costs.TEST).ofCost().worst()).isLessThan(0.01);
        assertThat(fitted.accuracy(Costs.SLOW_SYSCALLS).ofRatio().worst()).isLessThan(0.01);
    }

    @Test
    void theTestingRunsDoNotMoveThePricesAndTheirErrorIsReported() throws IOException {
        Invocation.run(Prices.bench(Prices.model()), folder, "model");
        Results results = Results.read(folder);
        for (Run run : results.runs()) {
            if (run.stage().equals(Costs.TEST) && run.contestant().equals("uring")) {
                run.metrics().computeIfPresent("server_cpu_us", (_, micros) -> 2 * micros);
            }
        }

        Accuracy accuracy = FittedModel.of(Findings.of(results)).orElseThrow().accuracy(Costs.TEST);

        assertThat(accuracy.cases())
                .allSatisfy(each ->
                        assertThat(each.error()).isCloseTo(each.variant() == Variant.URING ? -0.5 : 0, within(0.01)));
        assertThat(accuracy.ofRatio().worst()).isCloseTo(0.5, within(0.01));
    }

    @Test
    void noPriceIsNegative() throws IOException {
        assertThat(fit(Prices.bench(Prices.with(Term.POLL, -0.5)), "model")
                        .orElseThrow()
                        .model()
                        .prices())
                .doesNotContainKey(Term.POLL)
                .allSatisfy((_, price) -> assertThat(price).isNotNegative());
    }

    @ParameterizedTest
    @ValueSource(strings = {"--profile smoke", "--contestants epoll,epoll-best", "--processors 2"})
    void tooFewPointsOrVariantsGiveNoModel(String flags) throws IOException {
        assertThat(fit(new FakeBench(), "model " + flags)).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void noPointBothFitsAndTests(Profile profile) {
        assertThat(Catalog.all(profile, 2).stream()
                        .filter(experiment -> experiment.name().equals(Costs.NAME))
                        .flatMap(experiment -> experiment.stages().stream())
                        .flatMap(stage -> stage.points().stream()))
                .isNotEmpty()
                .doesNotHaveDuplicates();
    }

    @Test
    void anyTrafficGetsACostThatCoversItsWorkAndFitsItsRate() {
        var random = new Random(1);
        for (int i = 0; i < 2000; i++) {
            var traffic = new Traffic(
                    Math.pow(1e8, random.nextDouble()),
                    Math.pow(1e8, random.nextDouble()),
                    Math.pow(1e6, random.nextDouble()),
                    Math.pow(1e7, random.nextDouble()),
                    Math.pow(1e7, random.nextDouble()),
                    Math.pow(1e6, random.nextDouble()) - 1,
                    random.nextInt(3));
            Prediction predicted =
                    Prices.model().predict(List.of(Variant.values()).get(i % Variant.values().length), traffic);

            assertThat(predicted.cpuMicros()).as("%s", traffic).isFinite().isGreaterThan(traffic.workMicros());
            if (predicted.utilisation() < 1) {
                assertThat(predicted.cpuMicros() * traffic.rate() / 1e6)
                        .isCloseTo(predicted.utilisation(), within(0.001));
            }
        }
    }

    @Test
    void dearerSystemCallsFavourARingOnlyWhereItBatchesThem() {
        Traffic saturated = Traffic.of(Settings.of("connections=256 payload=128 slow-syscalls-ns=1500"));
        Traffic light = saturated.atRate(1000);
        CostModel model = Prices.withRatios(1, 1);

        assertThat(model.predict(Variant.HYBRID, saturated).cpuMicros())
                .isLessThan(0.7 * model.predict(Variant.EPOLL_BEST, saturated).cpuMicros());
        assertThat(model.predict(Variant.HYBRID, light).cpuMicros())
                .isGreaterThan(model.predict(Variant.EPOLL_BEST, light).cpuMicros());
    }

    /** The model repeats some rules of the runtime's, and this shows when they have drifted apart. */
    @Test
    void theSystemCallsThatItExpectsAreThoseThatTheStoredRunsCounted() throws IOException {
        var errors = storedRuns().mapToDouble(run -> {
            Map<String, Double> measured = run.metrics();
            double counted = measured.get("count_direct_calls") + measured.get("count_polls");
            return activity(run).syscalls(Variant.named(run.contestant()).orElseThrow())
                    - counted / measured.get("requests");
        });

        assertThat(Accuracy.Errors.of(errors).p90()).isLessThan(0.5);
    }

    @Test
    void theBatchesThatItExpectsBelowSaturationAreThoseOfTheStoredRuns() {
        var errors = storedRuns()
                .filter(run -> activity(run).utilisation() < 1)
                .mapToDouble(run -> activity(run).batch() / run.metrics().get("requests_per_pass") - 1);

        assertThat(Accuracy.Errors.of(errors).median()).isLessThan(0.1);
    }

    private static Stream<Run> storedRuns() {
        return Results.stored().runs().stream().filter(run -> run.experiment().equals(Costs.NAME));
    }

    private static Activity activity(Run run) {
        return new Regression.Observation(Traffic.of(run.point()), run.metrics().get("server_cpu_us")).activity();
    }

    private Optional<FittedModel> fit(FakeBench bench, String arguments) throws IOException {
        Invocation run = Invocation.run(bench, folder, arguments);
        assertThat(run.status()).as(run.err()).isZero();
        return FittedModel.of(Findings.of(Results.read(folder)));
    }
}
