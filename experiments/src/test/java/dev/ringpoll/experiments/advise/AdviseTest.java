package dev.ringpoll.experiments.advise;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringpoll.experiments.cli.Invocation;
import dev.ringpoll.experiments.costmodel.Prices;
import dev.ringpoll.experiments.measure.FakeBench;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AdviseTest {
    @TempDir
    static Path scratch;

    @BeforeAll
    static void measure() {
        Invocation.run(Prices.bench(Prices.model()), scratch.resolve("usual"), "model");
        Invocation.run(Prices.bench(Prices.withRatios(0.8, 0.9)), scratch.resolve("cheap-rings"), "model");
        Invocation.run(Prices.bench(Prices.withRatios(1.2, 1.2)), scratch.resolve("dear-rings"), "model");
        Invocation.run(new FakeBench(), scratch.resolve("other"), "files --profile smoke");
    }

    private static Invocation advise(String folder, String arguments) {
        return Invocation.ofWords(Stream.concat(
                Stream.of("advise", "--results", scratch.resolve(folder).toString()), Stream.of(arguments.split(" "))));
    }

    @ParameterizedTest
    @CsvSource({
        "cheap-rings, Backend: uring., false",
        "dear-rings, Backend: epoll-best., false",
        "usual, Backend: epoll-best., true"
    })
    void theBackendFollowsThePricesOfTheFolder(String folder, String backend, boolean close) {
        String advice = advise(folder, "--connections 100 --rate 10k").out();

        assertThat(advice).startsWith(backend).doesNotContain("Extrapolated");
        assertThat(advice.contains("either will do")).isEqualTo(close);
    }

    @Test
    void aPolicyIsNamedOnlyWhereItSavesMoreThanTheMargin() {
        assertThat(advise("cheap-rings", "--connections 100 --rate 10k --payload 1k")
                        .out())
                .contains("buffers=multishot. Name no sizes", "compare epoll-best 'uring buffers=multishot' --");
        for (String payload : new String[] {"1k", "1900", "2k", "16k"}) {
            assertThat(advise("usual", "--connections 100 --rate 10k --payload " + payload)
                            .out())
                    .contains("the default (adaptive)");
        }
    }

    @Test
    void itGivesTheCpuItsErrorAndTheCommandThatChecksIt() {
        assertThat(advise("usual", "--connections 500 --payload 2KiB --reply 20k --work-us 30 --rate 10k --burst 16")
                        .out())
                .containsPattern("CPU: +3\\d\\.\\d us a request. That keeps one processor \\d\\d% busy")
                .containsPattern("median error is 0(\\.\\d)?%")
                .contains("./ringpoll compare epoll-best uring --burst 16 --connections 500 --payload 2048"
                        + " --rate 10000 --reply 20480 --work-us 30");
    }

    @Test
    void burstsWithoutARateAreTakenAtHalfOfTheCapacity() {
        assertThat(advise("usual", "--connections 500 --work-us 95 --burst 16").out())
                .contains("half of the capacity: 5000 a second", "--rate 5000");
    }

    @Test
    void itUsesAsFewProcessorsAsKeepUpAndSaysWhenNoneDo() {
        String workload = "--connections 1k --work-us 95 --rate 30k --processors ";

        assertThat(advise("usual", workload + 64).out()).contains("keeps 4 processors", "knows no contention");
        assertThat(advise("usual", workload + 2).out()).contains("beyond the capacity, which is about 20,000");
    }

    @Test
    void saysWhenItExtrapolates() {
        assertThat(advise("usual", "--connections 1m --payload 1m").out())
                .contains("Extrapolated: 1,000,000 connections", "Extrapolated: 1,048,576 bytes a request");
    }

    @ParameterizedTest
    @CsvSource({
        "usual, --connections 0, out of range",
        "usual, --connections many, not a count",
        "usual, --rate 10k, give --connections",
        "other, --connections 5, ringpoll run model"
    })
    void refusesNonsenseAndFoldersWithoutTheRuns(String folder, String arguments, String message) {
        Invocation advice = advise(folder, arguments);

        assertThat(advice.status()).isEqualTo(2);
        assertThat(advice.err()).contains(message);
    }

    /** The model has the ring within 5% at all three. */
    @ParameterizedTest
    @CsvSource({"--rate 2k, 1.13", "--rate 50k, 1.06", "--payload 16k, 1.08"})
    void whereTheStoredRunHasTheWorkloadItGivesTheMeasuredFigure(String flag, String ratio) {
        assertThat(Invocation.of("advise --connections 256 " + flag).out())
                .startsWith("Backend: epoll-best.")
                .contains("uring took " + ratio, "Measured in ")
                .doesNotContain("either will do", "median error");
    }

    @Test
    void itTakesASystemCallThatIsOnlyALittleSlower() {
        assertThat(advise("usual", "--connections 100 --slow-syscalls-ns 100").status())
                .isZero();
    }

    @Test
    void itRestsOnTheStoredRunsByDefault() {
        assertThat(Invocation.of("advise --connections 1k").out())
                .contains("Backend: ", "median error")
                .doesNotContain("Extrapolated");
    }
}
