package dev.ringpoll.experiments.doctor;

import static dev.ringpoll.experiments.doctor.Finding.Verdict.BROKEN;
import static dev.ringpoll.experiments.doctor.Finding.Verdict.LIMITED;
import static dev.ringpoll.experiments.doctor.Finding.Verdict.OK;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ringpoll.experiments.Main;
import dev.ringpoll.experiments.cli.Invocation;
import dev.ringpoll.experiments.host.Kernel;
import dev.ringpoll.uring.UringSupport;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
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
    void eachShortcomingComesWithACure() {
        assertThat(List.of(
                        Checks.descriptors(1024),
                        Checks.lockedMemory(64 << 10, false),
                        Checks.cpus(2),
                        Checks.steal(20),
                        Checks.feature(new UringSupport.Feature("buffer rings", "5.19", false, "EINVAL"))))
                .allMatch(finding ->
                        finding.verdict() == LIMITED && !finding.cure().isEmpty());
        assertThat(Checks.jdk(Runtime.Version.parse("25.0.2"), Optional.of("too old")))
                .isEqualTo(new Finding(BROKEN, "JDK", "25.0.2", "too old"));
        assertThat(Checks.lockedMemory(0, true).verdict()).isEqualTo(OK);
    }
}
