package dev.ringpoll;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ringpoll.spi.Backend;
import dev.ringpoll.spi.Driver;
import dev.ringpoll.spi.Processors;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BackendChoiceTest {
    private record Numbered(String name, int ordinal) implements Statistic {}

    private record Counting(String name, int preference, List<Statistic> counters) implements Backend {
        @Override
        public Driver open(Processors processors) throws BackendUnavailableException {
            throw new BackendUnavailableException("it was opened");
        }
    }

    @Test
    void aBackendWithTooManyCountersIsRefusedBeforeItOpens() {
        assertThatThrownBy(() -> BackendChoice.exactly(counting(32), null)).hasMessage("it was opened");
        assertThatThrownBy(() -> BackendChoice.exactly(counting(33), null))
                .hasMessage("mine has more than 32 counters");
    }

    private static Backend counting(int counters) {
        return new Counting(
                "mine",
                0,
                IntStream.range(0, counters)
                        .<Statistic>mapToObj(ordinal -> new Numbered("c" + ordinal, ordinal))
                        .toList());
    }
}
