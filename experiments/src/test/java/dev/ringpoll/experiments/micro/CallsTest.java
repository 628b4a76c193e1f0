package dev.ringpoll.experiments.micro;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringpoll.Counter;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.experiments.serve.Network;
import java.util.concurrent.ExecutorService;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CallsTest {
    @ParameterizedTest
    @CsvSource({
        "heap-buffer, 2",
        "direct-buffer, 2",
        "segment, 2",
        "lease, 2",
        "socket, 2",
        "unix, 2",
        "pipe, 2",
        "udp, 2",
        "connect, 2",
        "file-read, 0",
        "file-write, 0",
        "start, 2",
        "hand-off, 2",
        "sleep, 64"
    })
    void everyStepRunsOnTheRuntime(String call, int turnsPerStep) throws Exception {
        int steps = 20;
        try (Network network = Network.start(Settings.of("backend=epoll"));
                ExecutorService executor = network.runtime().executor()) {
            Calls.Step step = new Calls(network, 30_000).of(call);
            executor.submit(() -> {
                        for (int i = 0; i < steps; i++) {
                            step.run();
                        }
                        return step;
                    })
                    .get();
            assertThat(network.runtime().stats().get(Counter.THREADS_RUN)).isGreaterThan(steps * turnsPerStep / 2);
        }
    }
}
