package dev.ringpoll.experiments.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ringpoll.experiments.Main;
import dev.ringpoll.experiments.host.ChildJvm;
import dev.ringpoll.experiments.host.Kernel;
import dev.ringpoll.experiments.host.Programs;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class DoctorTest {
    @Test
    void describesThisMachine() {
        Invocation doctor = Invocation.of("doctor");
        assertThat(doctor.status()).isZero();
        assertThat(doctor.out())
                .contains(Runtime.version().toString(), "steal time", "locked-memory limit", "backend auto")
                .containsPattern("descriptor limit +" + Kernel.descriptorLimit());
    }

    @Test
    void aRefusedJvmIsAFindingAndNotAStackTrace() throws Exception {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Process withoutFlags = new ProcessBuilder(
                        java, "-cp", System.getProperty("java.class.path"), Main.class.getName(), "doctor")
                .redirectErrorStream(true)
                .start();
        assertThat(new String(withoutFlags.getInputStream().readAllBytes(), UTF_8))
                .containsPattern("broken +JDK")
                .contains("java.lang=ALL-UNNAMED")
                .doesNotContain("\tat ");
        assertThat(withoutFlags.waitFor()).isEqualTo(1);
    }

    @Test
    void eachShortcomingComesWithACure() throws Exception {
        String said = Programs.output(ChildJvm.of(Main.class)
                .under(
                        "prlimit",
                        "--nofile=1024",
                        "taskset",
                        "-c",
                        Kernel.allowedCpus().getFirst().toString())
                .withRuntimeAccess()
                .command("doctor"));

        assertThat(said)
                .containsPattern("limited +descriptor limit +1024\\s+-> 10,000 connections need")
                .containsPattern("limited +CPUs +1 usable\\s+-> every server");
    }
}
