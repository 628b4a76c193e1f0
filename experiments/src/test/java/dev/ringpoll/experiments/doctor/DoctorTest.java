package dev.ringpoll.experiments.doctor;

import static dev.ringpoll.experiments.doctor.Finding.Verdict.BROKEN;
import static dev.ringpoll.experiments.doctor.Finding.Verdict.LIMITED;
import static dev.ringpoll.experiments.doctor.Finding.Verdict.OK;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ringpoll.experiments.host.Kernel;
import dev.ringpoll.experiments.run.Invocation;
import dev.ringpoll.uring.UringSupport;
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
