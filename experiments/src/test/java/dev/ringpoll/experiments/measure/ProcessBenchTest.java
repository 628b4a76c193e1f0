package dev.ringpoll.experiments.measure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ringpoll.experiments.host.Kernel;
import dev.ringpoll.experiments.host.Prerequisites;
import dev.ringpoll.experiments.host.ProcessProbe;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.experiments.model.Workload;
import dev.ringpoll.experiments.profile.CpuProfiler;
import dev.ringpoll.experiments.profile.SyscallCounter;
import dev.ringpoll.experiments.programs.Program;
import dev.ringpoll.experiments.serve.Network;
import dev.ringpoll.experiments.subjects.Measurement;
import dev.ringpoll.experiments.subjects.ServerProcess;
import dev.ringpoll.experiments.subjects.Site;
import dev.ringpoll.experiments.subjects.Trial;
import dev.ringpoll.experiments.subjects.TrialOutcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ProcessBenchTest {
    private static final ProcessBench BENCH = new ProcessBench(Site.LOCAL);
    private static final Duration BRIEFLY = Duration.ofMillis(150);

    @AfterEach
    void noChildIsLeft() {
        assertThat(ProcessHandle.current().children()).isEmpty();
    }

    @Test
    void aClosedLoopGivesCostAndCountersButNoLatency() throws Exception {
        Measurement measurement = measure(Workload.ECHO, "backend=epoll connections=16 payload=8k work-us=100");
        Map<String, Double> metrics = measurement.metrics();
        assertThat(measurement.latencyIntervals()).isEmpty();
        assertThat(metrics)
                .containsKeys("generator_limited", "steady", "steal_percent", "heap_bytes", "socket_queue_bytes")
                .doesNotContainKeys("p50_us", "syscalls_per_request", "count_submissions")
                .containsEntry("caller_buffer_bytes", 16 * 8193.0);
        assertThat(metrics.get("server_cpu_percent")).isBetween(1.0, 110.0);
        assertThat(metrics.get("machine_cpu_us")).isGreaterThan(metrics.get("server_cpu_us"));
        assertThat(metrics.get("requests_per_s"))
                .as("each request takes its work")
                .isBetween(1.0, 10_000.0);
        assertThat(metrics.get("count_direct_calls") / metrics.get("requests")).isBetween(2.0, 4.0);
    }

    @Test
    void anOpenLoopRecordsEveryRequest() throws Exception {
        Measurement measurement = measure(Workload.ECHO, "backend=uring buffers=provided connections=16 rate=2000");
        Map<String, Double> metrics = measurement.metrics();
        assertThat(metrics.get("requests")).isBetween(220.0, 380.0);
        assertThat(measurement.latencyIntervals().stream()
                        .mapToDouble(Histogram::getTotalCount)
                        .sum())
                .isEqualTo(metrics.get("requests"));
        assertThat(Stream.of("p50_us", "p90_us", "p99_us", "p999_us", "max_us").map(metrics::get))
                .isSorted();
        assertThat(metrics.get("requests_per_pass")).isPositive();
    }

    @Tag("slow")
    @Test
    void contestantsTakeTurnsWithTheOthersStoppedAndOnesFailureEndsOnlyThatOne() throws Exception {
        FutureTask<List<TrialOutcome>> round = new FutureTask<>(() -> BENCH.measure(Stream.of(
                        "backend=threads connections=50",
                        "backend=c-epoll connections=50",
                        "connections=50 command=false")
                .map(settings -> trial(Workload.ECHO, settings, Duration.ofSeconds(1)))
                .toList()));
        Thread.ofPlatform().start(round);
        await().atMost(Duration.ofSeconds(60))
                .pollInterval(Duration.ofMillis(5))
                .until(() -> {
                    List<Boolean> stopped = ProcessHandle.current()
                            .children()
                            .filter(child -> !child.info()
                                    .commandLine()
                                    .orElse("watchdog")
                                    .contains("watchdog"))
                            .map(ProcessBenchTest::isStopped)
                            .sorted()
                            .toList();
                    return stopped.equals(List.of(false, true));
                });

        assertThat(round.get().subList(0, 2))
                .allSatisfy(outcome -> assertThat(((Measurement) outcome).metrics())
                        .containsEntry("windows", 20.0)
                        .containsKeys("window_p50_us", "window_p99_us", "windows_set_aside"));
        assertThat(((TrialOutcome.Failure) round.get().getLast()).cause()).contains("died with exit status 1");
    }

    @Tag("slow")
    @ParameterizedTest
    @CsvSource({
        "backend=uring connections=8 payload=100 reply=20k, 1",
        "backend=epoll connections=8 payload=20k reply=3 depth=4, 1",
        "backend=jdk connections=8 reply-writes=3 requests-per-connection=7, 3",
        "backend=epoll connections=12 fan-out=4 reply-writes=2 depth=2 rate=2000, 8"
    })
    void repliesHaveTheirOwnSizeWritesAndFanOut(String settings, int writes) throws Exception {
        Map<String, Double> metrics = measure(Workload.ECHO, settings).metrics();

        assertThat(metrics.get("requests")).isPositive();
        if (settings.contains("epoll")) {
            assertThat(metrics.get("count_direct_calls") / metrics.get("requests"))
                    .isBetween(writes + 1.0, writes + 4.0);
        }
    }

    @Tag("slow")
    @Test
    void systemCallsAreCountedWherePerfWorks() throws Exception {
        Prerequisites.require(SyscallCounter.whyUnavailable());
        Measurement measurement = measure(Workload.ECHO, "backend=threads connections=4 count-syscalls=true");
        assertThat(measurement.metrics().get("syscalls_per_request")).isBetween(1.99, 3.0);
    }

    @Tag("slow")
    @Test
    void aProfileNamesJavaAndKernelFramesAndLeavesNoPerfMap() throws Exception {
        Prerequisites.require(CpuProfiler.whyUnavailable());
        FutureTask<Measurement> trial = new FutureTask<>(() -> Trials.measure(
                BENCH,
                trial(
                        Workload.ECHO,
                        "backend=threads connections=50 profile-cpu=true frame-pointers=true",
                        Duration.ofMillis(500))));
        Thread.ofPlatform().start(trial);
        long pid = childWithThreads(50).pid();
        Measurement measurement = trial.get();

        assertThat(measurement.stacks().samplesByStack().keySet())
                .anyMatch(stack -> stack.contains("SocketDispatcher.write0") && stack.contains("tcp_sendmsg"))
                .noneMatch(stack -> stack.contains("/tmp") || stack.contains("/usr"));
        assertThat(measurement.metrics().get("kernel_us"))
                .isStrictlyBetween(0.0, measurement.metrics().get("server_cpu_us"));
        assertThat(Path.of("/tmp/perf-" + pid + ".map")).doesNotExist();
    }

    @Tag("slow")
    @Test
    void parkedPlatformThreadsShowAsThreadsAndStacks() throws Exception {
        Map<String, Double> metrics =
                measure(Workload.PARKED, "backend=threads connections=300").metrics();
        assertThat(metrics.get("threads")).isGreaterThan(300);
        assertThat(metrics.get("rss_bytes_per_connection")).isGreaterThan(8192);
        assertThat(metrics).doesNotContainKey("bytes_per_connection");
    }

    @Tag("slow")
    @Test
    void aProgramIsMeasuredInWholeRunsWithItsPeakHeap() throws Exception {
        Map<String, Double> metrics =
                measure(Workload.PROGRAM, "backend=epoll-best program=sleeps").metrics();
        assertThat(metrics.get("requests") % Program.SLEEPS.operations).isZero();
        assertThat(metrics.get("count_timers_fired")).isPositive();
        // Each sleeping thread has a stack in the heap.
        assertThat(metrics.get("peak_heap_bytes")).isGreaterThan(6 << 20);
    }

    @Tag("slow")
    @Test
    void aLimitOnLockedMemoryBindsTheServer() throws Exception {
        String load = "backend=uring buffers=registered connections=256 payload=64k locked-memory=2m";
        Map<String, Double> metrics = measure(Workload.ECHO, load).metrics();
        assertThat(metrics.get("count_registered_receives")).isPositive();
        // Without the limit, the pool would grow until every read had a buffer.
        assertThat(metrics.get("count_fallbacks")).isPositive();
    }

    @Tag("slow")
    @Test
    void parkedMemoryLeavesOutTheCallersBuffer() throws Exception {
        Map<String, Double> metrics = measure(Workload.PARKED, "backend=uring connections=300 read-buffer=64k")
                .metrics();
        assertThat(metrics.get("threads")).isLessThan(100);
        assertThat(metrics.get("heap_bytes_per_connection")).isBetween(300.0, 32_768.0);
    }

    @Tag("slow")
    @ParameterizedTest
    @CsvSource({"jdk,false", "threads,true", "epoll,true", "uring,true"})
    void filesAreRead(String backend, boolean direct) throws Exception {
        Map<String, Double> metrics = measure(Workload.FILES, "depth=8 backend=" + backend + " direct=" + direct)
                .metrics();
        assertThat(metrics.get("requests")).isPositive();
        assertThat(metrics.get("server_cpu_us")).isPositive();
    }

    @Tag("slow")
    @ParameterizedTest
    @ValueSource(
            strings = {
                "CallBench.quickStep backend=uring call=park payload=128",
                "CallBench.quickStep backend=epoll-best call=park payload=128",
                "NoOpBench.batch size=8",
                "PoolBench.lease"
            })
    void aMicroTrialKeepsJmhsOwnOutput(String benchmark) throws Exception {
        Measurement measurement = measure(Workload.MICRO, "benchmark=" + benchmark);
        assertThat(measurement.metrics().get("ns_per_op")).isPositive();
        assertThat(measurement.metrics()).containsKeys("allocated_bytes_per_op", "steal_percent");
        assertThat(measurement.jmhJson()).contains(benchmark.split(" ", -1)[0] + '"');
    }

    @Test
    void aServerThatDiesFailsTheTrial() throws Exception {
        FutureTask<Measurement> trial = endless(Workload.ECHO, "backend=threads connections=50");
        Thread.ofPlatform().start(trial);
        childWithThreads(50).destroyForcibly();
        assertThatThrownBy(trial::get)
                .cause()
                .isInstanceOf(TrialFailedException.class)
                .hasMessageContaining("died with exit status 137");
    }

    @Test
    void theServerIsPinnedAndAnInterruptEndsIt() throws Exception {
        FutureTask<Measurement> trial = endless(Workload.ECHO, "backend=threads connections=50");
        Thread runner = Thread.ofPlatform().start(trial);
        assertThat(Files.readAllLines(Path.of("/proc/" + childWithThreads(50).pid() + "/status")))
                .contains("Cpus_allowed_list:\t" + Kernel.allowedCpus().getFirst());
        runner.interrupt();
        assertThatThrownBy(trial::get).hasCauseInstanceOf(InterruptedException.class);
    }

    @Tag("slow")
    @Test
    void anInterruptEndsAJmhFork() throws Exception {
        FutureTask<Measurement> trial = endless(Workload.MICRO, "benchmark=DowncallBench.critical");
        Thread runner = Thread.ofPlatform().start(trial);
        ProcessHandle fork = await().atMost(Duration.ofSeconds(60))
                .until(
                        () -> ProcessHandle.current()
                                .children()
                                .flatMap(ProcessHandle::children)
                                .filter(process ->
                                        process.info().command().orElse("").endsWith("java"))
                                .findAny(),
                        Optional::isPresent)
                .orElseThrow();
        runner.interrupt();
        assertThatThrownBy(trial::get).hasCauseInstanceOf(InterruptedException.class);
        await().atMost(Duration.ofSeconds(30)).until(() -> fork.info().command().isEmpty());
    }

    @Test
    void aServerEndsWithItsParent() throws Exception {
        Process server = new ProcessBuilder(ServerProcess.of(Settings.of("backend=epoll"), Network.LOOPBACK)
                        .command())
                .start();
        try {
            assertThat(server.inputReader().readLine()).startsWith("listening on 127.0.0.1:");
            server.getOutputStream().close();
            assertThat(server.waitFor(Duration.ofSeconds(30))).isTrue();
        } finally {
            server.destroyForcibly().waitFor();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ECHO   | backend=epoll conections=4                    | conections' is not a setting
            ECHO   | backend=jdk buffers=provided                  | applies only to uring
            ECHO   | backend=uring sq-entries=100                  | power of two
            ECHO   | backend=jdk connections=500 read-buffer=32m   | out of range
            ECHO   | backend=uring frame-pointers=true             | only with profile-cpu
            PARKED | backend=epoll rate=10                         | rate' is not a setting
            FILES  | backend=uring direct=true payload=100         | multiple of 4096
            MICRO  | benchmark=CallBench.nothing                   | CallBench.step
            MICRO  | benchmark=NoOpBench.batch                     | [size]
            MICRO  | benchmark=NoOpBench.batch size=3              | power of two
            """)
    void wrongSettingsAreFoundBeforeMeasuring(Workload workload, String settings, String cause) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> BENCH.check(trial(workload, settings, BRIEFLY)))
                .withMessageContaining(cause);
    }

    @Test
    void tooLowADescriptorLimitIsFoundBeforeMeasuring() {
        assumeTrue(Kernel.descriptorLimit() < 60_000);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> BENCH.check(trial(Workload.PARKED, "backend=jdk connections=60000", BRIEFLY)))
                .withMessageContaining("ulimit -n 60200");
    }

    private static ProcessHandle childWithThreads(int least) {
        return await().atMost(Duration.ofSeconds(60))
                .until(
                        () -> ProcessHandle.current()
                                .children()
                                .filter(child -> threads(child) >= least)
                                .findAny(),
                        Optional::isPresent)
                .orElseThrow();
    }

    private static boolean isStopped(ProcessHandle process) {
        try {
            return Files.readString(Path.of("/proc/" + process.pid() + "/status"))
                    .contains("(stopped)");
        } catch (IOException ended) {
            return false;
        }
    }

    private static long threads(ProcessHandle process) {
        try {
            return ProcessProbe.of(process).threads();
        } catch (IOException ended) {
            return 0;
        }
    }

    private static FutureTask<Measurement> endless(Workload workload, String settings) {
        return new FutureTask<>(() -> Trials.measure(BENCH, trial(workload, settings, Duration.ofSeconds(100))));
    }

    private static Measurement measure(Workload workload, String settings) throws Exception {
        Trial trial = trial(workload, settings, BRIEFLY);
        assertThat(BENCH.check(trial)).isEmpty();
        return Trials.measure(BENCH, trial);
    }

    private static Trial trial(Workload workload, String words, Duration window) {
        return new Trial(
                workload,
                Settings.of(words),
                Settings.of(words).number(Setting.PROCESSORS),
                BRIEFLY,
                BRIEFLY,
                window,
                7,
                true,
                Site.LOCAL);
    }
}
