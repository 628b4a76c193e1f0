package dev.ringpoll.experiments.subjects;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ringpoll.experiments.applications.Application;
import dev.ringpoll.experiments.applications.Service;
import dev.ringpoll.experiments.host.Kernel;
import dev.ringpoll.experiments.host.Prerequisites;
import dev.ringpoll.experiments.host.Programs;
import dev.ringpoll.experiments.model.Settings;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Each service under the agent: checked answers under load, rude clients, a restart of Redis, and a graceful shutdown. */
@Tag("slow")
class ServicesTest {
    /** A framework, and optionally a relay, as in {@code helidon/okhttp}. */
    static final List<String> SERVICES = List.of(
            System.getProperty("services", "spring,tomcat,jetty,helidon").split(","));

    /** Makes the test a soak. */
    private static final Duration LENGTH = Duration.ofMinutes(Integer.getInteger("services.minutes", 0));

    private static final Duration ROUND = Duration.ofSeconds(LENGTH.isZero() ? 2 : 20);

    /** The pools of connections fill up by chance, and Tomcat keeps the buffers of its busiest moment. */
    private static final int SPARE_DESCRIPTORS = 150;

    private static final long SPARE_HEAP_BYTES = 24 << 20;

    private static Service redis;
    private static Service postgres;

    @BeforeAll
    static void startDatabases() throws Exception {
        Prerequisites.require(Application.JEDIS.whyUnavailable().or(Application.PGJDBC::whyUnavailable));
        redis = Application.JEDIS.startDatabase(Kernel.allowedCpus());
        postgres = Application.PGJDBC.startDatabase(Kernel.allowedCpus());
    }

    @AfterAll
    static void stopDatabases() throws IOException {
        try (Service _ = redis;
                Service _ = postgres) {}
    }

    @ParameterizedTest
    @FieldSource("SERVICES")
    @Timeout(value = 1, unit = TimeUnit.DAYS) // Each step has a limit of its own.
    void itAnswersRightlyLeaksNothingAndFinishesItsRequests(
            String name, @TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder) throws Exception {
        String framework = name.replaceAll("/.*", "");
        ServerProcess server = ServerProcess.of(Settings.of("service=" + framework), InetAddress.getLoopbackAddress());
        Process process = new ProcessBuilder(
                        SampleService.withDatabase(SampleService.withDatabase(server.program(), redis), postgres))
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("output").toFile())
                .start();
        try (Visitors visitors = new Visitors(server.listen(), name.substring(framework.length()))) {
            await().atMost(Duration.ofSeconds(90))
                    .ignoreExceptions()
                    .until(() -> visitors.get("/hello/1"), "hello 1"::equals);
            visitors.during(() -> rest(ROUND));
            Footprint first = Footprint.of(process);
            assertThat(first.borrowed)
                    .as("sockets that wait in the agent's poller")
                    .isPositive();

            Instant end = Instant.now().plus(LENGTH);
            do {
                restartRedisUnderLoad(visitors);
            } while (Instant.now().isBefore(end));

            await().atMost(Duration.ofSeconds(30)).untilAsserted(() -> {
                Footprint last = Footprint.of(process);
                System.out.printf("%s: %,d answers; first %s; last %s%n", name, visitors.answers.sum(), first, last);
                assertThat(last.descriptors).isLessThan(first.descriptors + SPARE_DESCRIPTORS);
                assertThat(last.borrowed).isLessThan(last.descriptors);
                assertThat(last.heapBytes).isLessThan(first.heapBytes + SPARE_HEAP_BYTES);
            });
            stopDuringARequest(process, visitors);
        } finally {
            process.destroyForcibly();
        }
    }

    private static void restartRedisUnderLoad(Visitors visitors) throws Exception {
        visitors.redisMayFail = true;
        visitors.during(() -> {
            rest(ROUND.dividedBy(2));
            redis.restart();
            return rest(ROUND.dividedBy(2));
        });
        await().atMost(Duration.ofSeconds(60))
                .ignoreExceptions()
                .until(() -> visitors.get("/redis/1"), "order 1"::equals);
    }

    private static void stopDuringARequest(Process process, Visitors visitors) throws Exception {
        FutureTask<String> underWay = new FutureTask<>(() -> visitors.get("/slow/1800"));
        Thread.ofPlatform().start(underWay);
        rest(Duration.ofSeconds(1));
        process.destroy();
        assertThat(underWay.get()).isEqualTo("slept 1800");
        assertThat(process.waitFor(Duration.ofSeconds(60))).as("it ends").isTrue();
    }

    private static Void rest(Duration length) throws InterruptedException {
        Thread.sleep(length);
        return null;
    }

    /** After a full collection. */
    private record Footprint(long descriptors, long borrowed, long heapBytes) {
        static Footprint of(Process process) throws IOException {
            String histogram = Programs.output(List.of(
                    System.getProperty("java.home") + "/bin/jcmd", Long.toString(process.pid()), "GC.class_histogram"));
            return new Footprint(
                    new File("/proc/" + process.pid() + "/fd").list().length,
                    find("(\\d+) +\\d+ +\\S+\\.Borrowed ", histogram),
                    find("Total +\\d+ +(\\d+)", histogram));
        }

        private static long find(String pattern, String histogram) {
            Matcher matcher = Pattern.compile(pattern).matcher(histogram);
            assertThat(matcher.find()).as(pattern).isTrue();
            return Long.parseLong(matcher.group(1));
        }
    }
}
