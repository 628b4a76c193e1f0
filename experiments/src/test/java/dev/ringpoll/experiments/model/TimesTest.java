package dev.ringpoll.experiments.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TimesTest {
    @ParameterizedTest
    @CsvSource({"0, 0", "500ms, 500", "2.5 S, 2500", "10min, 600000", "1h 30m, 5400000", "1m5ms, 60005"})
    void aTimeIsTheSumOfItsParts(String text, long millis) {
        assertThat(parse(text)).hasMillis(millis);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "10", "-5s", "1,5s", "1h30", "soon", "3h", "99999999999999999999h"})
    void anythingElseIsRefusedWithItsFlag(String text) {
        assertThatIllegalArgumentException().isThrownBy(() -> parse(text)).withMessageStartingWith("--duration: ");
    }

    private static Duration parse(String text) {
        return Times.parse("--duration", text, Duration.ZERO, Duration.ofHours(2));
    }
}
