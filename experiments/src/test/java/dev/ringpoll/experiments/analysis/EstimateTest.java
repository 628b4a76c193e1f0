package dev.ringpoll.experiments.analysis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class EstimateTest {
    @Test
    void matchesTheTableOfStudentsT() {
        Estimate mean = Estimate.mean(1, 2, 3);

        assertThat(mean.value()).isEqualTo(2);
        assertThat(mean.high()).isCloseTo(2 + 4.3027 / Math.sqrt(3), within(1e-3));
    }

    @Test
    void ratiosAreSymmetric() {
        assertThat(Estimate.ratio(2, 0.5).value()).isCloseTo(1, within(1e-12));
        assertThat(Estimate.ratio(2, 4, 5).low()
                        * Estimate.ratio(0.5, 0.25, 0.2).high())
                .isCloseTo(1, within(1e-9));
    }

    @Test
    void intervalsCoverTheTruthNineteenTimesInTwenty() {
        var random = new Random(7);
        long covering = IntStream.range(0, 4000)
                .mapToObj(_ -> Estimate.ratio(DoubleStream.generate(() -> 0.7 * Math.exp(random.nextGaussian() / 5))
                        .limit(4)
                        .toArray()))
                .filter(ratio -> ratio.low() <= 0.7 && 0.7 <= ratio.high())
                .count();

        assertThat(covering / 4000.0).isBetween(0.935, 0.965);
    }

    @Test
    void soDoThoseOfUnpairedSamplesThatDifferInSizeAndSpread() {
        var random = new Random(7);
        long covering = IntStream.range(0, 4000)
                .mapToObj(_ -> Estimate.unpairedRatio(
                        DoubleStream.generate(() -> 7 * Math.exp(random.nextGaussian() / 5))
                                .limit(5)
                                .toArray(),
                        DoubleStream.generate(() -> 10 * Math.exp(random.nextGaussian() / 20))
                                .limit(9)
                                .toArray()))
                .filter(ratio -> ratio.low() <= 0.7 && 0.7 <= ratio.high())
                .count();

        assertThat(covering / 4000.0).isBetween(0.935, 0.965);
    }

    @Test
    void oneSampleHasNoIntervalAndNoDirection() {
        Estimate single = Estimate.ratio(0.1);

        assertThat(single.hasInterval()).isFalse();
        assertThat(single.direction(0.05)).isZero();
        assertThat(Estimate.ratio(1).isInside(0.05)).isFalse();
    }
}
