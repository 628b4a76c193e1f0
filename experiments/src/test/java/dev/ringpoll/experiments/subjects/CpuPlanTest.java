package dev.ringpoll.experiments.subjects;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.experiments.model.Workload;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class CpuPlanTest {
    @Test
    void cpusComeFromTheAffinityMaskAndAreSharedOnlyWhenTheyMustBe() {
        Settings two = Settings.of("processors=2");
        assertThat(CpuPlan.of(List.of(3, 5), Settings.NONE, Site.LOCAL)).isEqualTo(new CpuPlan(List.of(3), List.of(5)));
        assertThat(CpuPlan.of(List.of(3, 5), two, Site.LOCAL).isShared()).isTrue();
        assertThat(CpuPlan.of(List.of(7), two, Site.LOCAL)).isEqualTo(new CpuPlan(List.of(7), List.of(7)));
        assertThat(CpuPlan.of(List.of(0, 1, 2, 3, 4, 5, 6, 7), two, Site.LOCAL))
                .isEqualTo(new CpuPlan(List.of(0, 1), List.of(4, 5, 6, 7)));
    }

    @Test
    void aContestantGetsTheCpusOfTheOneWithMostProcessors() {
        Trial one = new Trial(
                Workload.ECHO, Settings.NONE, 8, Duration.ZERO, Duration.ZERO, Duration.ZERO, 7, true, Site.LOCAL);
        assertThat(one.cpus(List.of(3, 5))).isEqualTo(new CpuPlan(List.of(3, 5), List.of(5)));
    }

    @Test
    void eachSideStaysOnTheCpusChosenForItAndTheOtherAvoidsThem() {
        List<Integer> allowed = List.of(0, 1, 2, 3);
        assertThat(CpuPlan.of(allowed, Settings.NONE, Site.local(List.of(2, 3), List.of())))
                .isEqualTo(new CpuPlan(List.of(2), List.of(0, 1)));
        assertThat(CpuPlan.of(allowed, Settings.NONE, Site.local(List.of(), List.of(0, 1, 3))))
                .isEqualTo(new CpuPlan(List.of(2), List.of(0, 1, 3)));
    }

    @Test
    void anotherMachinesCpusAreNotThisOnes() {
        var site = new Site(Site.LOCAL.address(), List.of(), List.of(0), true, 1024, Site.LOCAL.generators());
        var trial =
                new Trial(Workload.ECHO, Settings.NONE, 2, Duration.ZERO, Duration.ZERO, Duration.ZERO, 7, true, site);
        CpuPlan plan = trial.cpus(List.of(0, 1));
        assertThat(plan.server()).containsExactly(0, 1);
        assertThat(trial.sharesCpus(plan)).isFalse();
    }
}
