package dev.ringpoll.experiments.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.ringpoll.experiments.catalog.Catalog;
import dev.ringpoll.experiments.measure.Availability;
import dev.ringpoll.experiments.measure.ProcessBench;
import dev.ringpoll.experiments.model.Experiment;
import dev.ringpoll.experiments.model.Profile;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.results.Results;
import dev.ringpoll.experiments.subjects.Site;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RealBenchTest {
    @Tag("slow") // It compiles every peer.
    @Test
    void theBenchAcceptsEveryDeclaredSetting() {
        var bench = new ProcessBench(Site.LOCAL);
        // Few connections, so that the test does not depend on the machine's descriptor limit.
        var few = new Overrides(Map.of(Setting.CONNECTIONS, List.of("256")), Set.of(), Set.of(), null);
        for (Profile profile : Profile.values()) {
            for (Experiment experiment : few.applyTo(Catalog.all(profile, 2))) {
                assertThatCode(() -> Availability.unavailable(experiment, profile, bench))
                        .doesNotThrowAnyException();
            }
        }
    }

    @Test
    void runMeasuresRealTrafficAndStoresItsLatency(@TempDir Path folder) throws IOException {
        Invocation invocation = Invocation.ofWords(
                Stream.of("run", "batching", "--profile=smoke", "--contestants=epoll-best", "--out=" + folder));

        assertThat(invocation.status()).as(invocation.output()).isZero();
        Results results = Results.read(folder);
        assertThat(results.runs())
                .allSatisfy(
                        run -> assertThat(run.metrics().get("server_cpu_us")).isPositive());
        assertThat(results.latency(results.runs().getLast()).getTotalCount()).isPositive();
    }
}
