package dev.ringpoll.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringpoll.Counter;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import org.junit.jupiter.api.Test;

class PreemptionTest {
    /**
     * A turn that is long only by the wall clock: its carrier has the lowest priority, on a CPU that another process
     * keeps busy.
     */
    @Test
    void aCarrierThatWaitsForACpuKeepsItsProcessor() {
        Wait.until("a starved turn goes without a handoff", PreemptionTest::starvesWithoutAHandoff);
    }

    /** A try can fail by chance, since the kernel gives even that carrier a time slice now and then. */
    private static boolean starvesWithoutAHandoff() throws IOException, InterruptedException {
        String cpu = Proc.read(Path.of("/proc/self/status")).replaceFirst("(?s).*Cpus_allowed_list:\\s*(\\d+).*", "$1");
        Set<Path> others = Proc.threads("ringpoll-carrie");
        try (RuntimeFixture fixture = Config.EPOLL_BEST.start(1)) {
            fixture.echo(fixture.link().fd()).blocked();
            Path carrier = Proc.threads("ringpoll-carrie").stream()
                    .filter(thread -> !others.contains(thread))
                    .findFirst()
                    .orElseThrow();
            String id = carrier.getFileName().toString();
            run("taskset", "-pc", cpu, id);
            run("chrt", "--idle", "-p", "0", id);

            Process hog = new ProcessBuilder(
                            "timeout", "2", "taskset", "-c", cpu, "sh", "-c", "echo; while :; do :; done")
                    .start();
            try {
                hog.getInputStream().read();
                try (Stall _ = Stall.spinning(fixture)) {
                    Thread.sleep(Duration.ofMillis(100));
                    hog.destroy();
                    return fixture.count(Counter.HANDOFFS) == 0;
                }
            } finally {
                hog.destroy();
                hog.waitFor();
            }
        }
    }

    private static void run(String... command) throws IOException, InterruptedException {
        assertThat(new ProcessBuilder(command).start().waitFor()).as(command[0]).isZero();
    }
}
