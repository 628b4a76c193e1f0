package dev.ringpoll.experiments.advise;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringpoll.experiments.cli.Invocation;
import dev.ringpoll.experiments.measure.FakeBench;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AdviseTest {
    @TempDir
    static Path scratch;

    private static Path folder;

    /** Wants 64 submission entries, a completion slot a connection and a buffer for every fourth; readiness wins at 16 KiB. */
    private static final FakeBench BENCH = new FakeBench((settings, metrics) -> {
        long connections = Long.parseLong(settings.get("connections"));
        boolean cramped = size(settings, "sq-entries") < 64
                || size(settings, "cq-entries") < connections
                || size(settings, "pool-buffers") < connections / 4;
        boolean wins = settings.get("payload").equals("16384") && "readiness".equals(settings.get("buffers"));
        for (String metric : List.of("server_cpu_us", "machine_cpu_us")) {
            metrics.compute(metric, (_, cost) -> cost * (cramped ? 1.3 : wins ? 0.7 : 1));
        }
    });

    private static long size(Map<String, String> settings, String name) {
        return Long.parseLong(settings.getOrDefault(name, "99999"));
    }

    @BeforeAll
    static void measure() {
        folder = scratch.resolve("runs");
        assertThat(Invocation.run(BENCH, folder, "buffers rings --profile full --repetitions 3")
                        .out())
                .contains(
                        "uring-cooperative at connections=256 payload=128: sq-entries=64 cq-entries=256 pool-buffers=64");
    }

    private static Invocation advise(String arguments) {
        return Invocation.of(
                BENCH,
                Stream.concat(Stream.of("advise", "--results", folder), Stream.of(arguments.split(" ")))
                        .toArray());
    }

    @Test
    void keepsTheDefaultWhereItHeldAndNamesItsRuns() {
        assertThat(advise("--connections 2k --payload 100").out())
                .contains("Keep the defaults", "connections=9000", "of results.csv")
                .doesNotContain("Outside");
    }

    @Test
    void aLowRateIsNearerToFewConnections() {
        assertThat(advise("--connections 9000 --rate 10k").out()).contains("point, connections=256 ");
    }

    @Test
    void namesAnotherPolicyWhereTheDefaultClearlyLost() {
        assertThat(advise("--connections 256 --payload 16k").out()).contains("--buffers readiness");
    }

    @Test
    void saysWhenItExtrapolates() {
        assertThat(advise("--connections 1m --payload 1m --rate 50m").out())
                .contains("500000 requests ready at once", "1048576 bytes a message");
    }

    @Test
    void refusesNonsenseAndFoldersWithoutTheRuns() {
        assertThat(advise("--connections 0").err()).contains("--connections must be from 1");
        assertThat(advise("--connections many").status()).isNotZero();
        Path other = scratch.resolve("other");
        Invocation.run(new FakeBench(), other, "backends --profile smoke");
        assertThat(Invocation.of(BENCH, "advise", "--connections", 5, "--results", other)
                        .err())
                .contains("no valid runs of buffers");
    }
}
