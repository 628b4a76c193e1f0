package dev.ringpoll.experiments.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.Writer;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class ProgressTest {
    @Test
    void aRunFallsBehindItsPlanAndCatchesUp() throws InterruptedException {
        try (var progress = new Progress(new PrintWriter(Writer.nullWriter()), 100, Duration.ofMillis(10))) {
            Thread.sleep(110);
            assertThat(progress.isOnSchedule()).isFalse();
            progress.step(100_000, "rings");
            assertThat(progress.isOnSchedule()).isTrue();
        }
    }
}
