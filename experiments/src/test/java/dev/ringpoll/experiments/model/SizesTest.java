package dev.ringpoll.experiments.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SizesTest {
    @ParameterizedTest
    @CsvSource({"128,128", "128B,128", "16k,16384", "16K,16384", "16KiB,16384", "' 16 kB ',16384", "1.5m,1572864"})
    void bytesAreBinaryHoweverSpelled(String text, long bytes) {
        assertThat(Sizes.parseBytes(text)).isEqualTo(bytes);
    }

    @ParameterizedTest
    @CsvSource({"9000,9000", "9_000,9000", "10k,10000", "2.5K,2500", "1M,1000000"})
    void countsAreDecimal(String text, long count) {
        assertThat(Sizes.parseCount(text)).isEqualTo(count);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "k", "-1", "9.000", "9,000", "1.0001k", "16x", "99999999999999999999"})
    void anythingElseIsRefusedWithAnExample(String text) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Sizes.parseBytes(text))
                .withMessageContaining("16k");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Sizes.parseCount(text))
                .withMessageContaining("10k");
    }
}
