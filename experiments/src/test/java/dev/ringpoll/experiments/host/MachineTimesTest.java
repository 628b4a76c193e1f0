package dev.ringpoll.experiments.host;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class MachineTimesTest {
    @Test
    void stealAndBusyTimeCoverOnlyTheCpusAskedFor() {
        MachineTimes start = MachineTimes.parse(List.of("cpu1 0 0 0 100 0 0 0 5 0 0"), List.of(1), 0);
        MachineTimes end = MachineTimes.parse(
                List.of("cpu  9 9 9 9 9 9 9 9 0 0", "cpu1 50 0 0 130 10 0 0 15 0 0", "cpu11 0 0 0 0 0 0 0 99 0 0"),
                List.of(1),
                1_000_000_000);
        assertThat(end.stealPercentSince(start)).isEqualTo(10);
        assertThat(end.busyNanosSince(start)).isEqualTo(500_000_000);
    }
}
