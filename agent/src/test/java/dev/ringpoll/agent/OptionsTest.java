package dev.ringpoll.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.OptionalInt;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OptionsTest {
    @Test
    void noneGivesTheDefaults() {
        assertThat(Options.parse("")).isEqualTo(new Options("auto", OptionalInt.empty(), false));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"backend=epoll-best,processors=2,summary", " Summary=TRUE, Backend = EPOLL_BEST ,processors=2,\r"
            })
    void caseSpacesAndOrderDoNotMatter(String text) {
        assertThat(Options.parse(text)).isEqualTo(new Options("epoll-best", OptionalInt.of(2), true));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "backend",
                "backend=uring",
                "processors=0",
                "processors=1025",
                "processors=two",
                "summary=loud",
                "=",
                "fast"
            })
    void aWrongOneIsNamedBesideTheRightOnes(String text) {
        assertThatThrownBy(() -> Options.parse("summary," + text))
                .hasMessageContainingAll("\"" + text + "\"", "backend=auto|hybrid|epoll-best", "processors=1..1024");
    }
}
