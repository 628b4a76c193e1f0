package dev.ringpoll.experiments.host;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import org.junit.jupiter.api.Test;

class ProcessProbeTest {
    @Test
    void aWorkerThatEndsKeepsItsCpuTime() throws Exception {
        Process parent = new ProcessBuilder("sh", "-c", "sh -c 'while :; do :; done'; echo reaped; read _").start();
        try {
            ProcessProbe probe = await().until(
                            () -> ProcessProbe.of(parent.toHandle()),
                            it -> it.pids().size() == 2);
            long spent = await().until(probe::cpuNanos, nanos -> nanos > 200_000_000);

            parent.descendants().forEach(ProcessHandle::destroyForcibly);
            assertThat(parent.inputReader().readLine()).isEqualTo("reaped");
            assertThat(probe.cpuNanos()).isGreaterThan(spent - 20_000_000);
            assertThat(probe.threads()).isEqualTo(1);
            assertThat(probe.contextSwitches()).hasSize(1);
        } finally {
            parent.descendants().forEach(ProcessHandle::destroyForcibly);
            parent.destroyForcibly().waitFor();
        }
    }
}
