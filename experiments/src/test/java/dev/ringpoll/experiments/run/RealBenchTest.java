package dev.ringpoll.experiments.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.ringpoll.experiments.catalog.Catalog;
import dev.ringpoll.experiments.catalog.Experiment;
import dev.ringpoll.experiments.catalog.Profile;
import dev.ringpoll.experiments.results.Results;
import dev.ringpoll.experiments.trial.ProcessBench;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RealBenchTest {
    @Test
    void theBenchAcceptsEveryDeclaredSetting() {
        var bench = new ProcessBench();
        // Few connections, so that the test does not depend on the machine's descriptor limit.
        var few = new Overrides(Map.of(Axis.CONNECTIONS, List.of("256")), Set.of(), null);
        for (Profile profile : Profile.values()) {
            for (Experiment experiment : few.applyTo(Catalog.all(profile, 2))) {
                assertThatCode(() -> Preflight.unavailable(experiment, profile, bench))
                        .doesNotThrowAnyException();
            }
        }
    }

    @Test
    void runMeasuresRealTrafficAndStoresItsLatency(@TempDir Path folder) throws IOException {
        Invocation invocation = Invocation.ofWords(Stream.of(
                "run", "sharding", "--profile=smoke", "--contestants=epoll-per-processor", "--out=" + folder));

        assertThat(invocation.status()).as(invocation.output()).isZero();
        Results results = Results.read(folder);
        assertThat(results.runs())
                .allSatisfy(
                        run -> assertThat(run.metrics().get("server_cpu_us")).isPositive());
        assertThat(results.latency(results.runs().getLast()).getTotalCount()).isPositive();
    }
}
