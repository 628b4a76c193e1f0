package dev.ringpoll.stress;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.Timeout;
import org.openjdk.jcstress.infra.Status;
import org.openjdk.jcstress.infra.collectors.DiskReadCollector;
import org.openjdk.jcstress.infra.collectors.InProcessCollector;
import org.openjdk.jcstress.infra.collectors.TestResult;
import org.openjdk.jcstress.infra.grading.ReportUtils;
import org.openjdk.jcstress.infra.runners.TestList;

/** Runs jcstress, and turns its results into one test a race. jcstress itself passes a race that it could not run. */
@Tag("slow")
class RacesTest {
    private static final String RUNTIME_FLAGS =
            "-ea --add-opens=java.base/java.lang=ALL-UNNAMED --enable-native-access=ALL-UNNAMED";

    private enum Mode {
        /** One JVM a race, with the usual compilers. */
        SHORT("-iters", "3", "-time", "500", "-sc", "false", "-jvmArgs", RUNTIME_FLAGS),
        /** A JVM for each pairing of interpreter, C1 and C2, and with C2's randomised scheduling. */
        LONG("-iters", "5", "-time", "1000", "-jvmArgsPrepend", RUNTIME_FLAGS);

        @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
        final List<String> options;

        Mode(String... options) {
            this.options = List.of(options);
        }

        static Mode named(String name) {
            return Arrays.stream(values())
                    .filter(mode -> mode.name().equalsIgnoreCase(name))
                    .findAny()
                    .orElseThrow(() -> new AssertionError("stress.mode must be short or long, not " + name));
        }
    }

    @TestFactory
    @Timeout(value = 4, unit = TimeUnit.HOURS)
    Stream<DynamicTest> races() throws Exception {
        Mode mode = Mode.named(System.getProperty("stress.mode", "short"));
        String filter = System.getProperty("stress.races", ".");
        List<String> races = TestList.tests().stream()
                .filter(Pattern.compile(filter).asPredicate())
                .sorted()
                .toList();
        assertThat(races).as("races that match %s", filter).isNotEmpty();
        assertThat(Runtime.getRuntime().availableProcessors())
                .as("CPUs, of which a race needs two; -Dtest='!RacesTest' leaves the races out")
                .isGreaterThan(1);

        Path parent = Files.createDirectories(Path.of("target", "jcstress").toAbsolutePath());
        Path folder = Files.createTempDirectory(parent, "run");
        Path log = folder.resolve("jcstress.log");
        int exitCode = runJcstress(mode, filter, log);
        List<TestResult> results = readResults(log);
        return Stream.concat(
                races.stream().map(race -> DynamicTest.dynamicTest(race, () -> check(race, results, log))),
                Stream.of(DynamicTest.dynamicTest(
                        "jcstress",
                        () -> assertThat(exitCode).as("exit code; see %s", log).isZero())));
    }

    private static int runJcstress(Mode mode, String filter, Path log) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                "org.openjdk.jcstress.Main",
                "-t",
                filter));
        // An iteration ends only between epochs, and a round that parks takes microseconds: keep epochs small.
        command.addAll(List.of("-strideSize", "64", "-strideCount", "4"));
        command.addAll(List.of("-f", "1", "-fsm", "1", "-af", "NONE", "-pth", "false"));
        command.addAll(mode.options);
        Process jcstress = new ProcessBuilder(command)
                .directory(log.getParent().toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            return jcstress.waitFor();
        } finally {
            jcstress.descendants().forEach(ProcessHandle::destroy);
            jcstress.destroy();
        }
    }

    private static List<TestResult> readResults(Path log) throws IOException, ClassNotFoundException {
        try (Stream<Path> files = Files.list(log.getParent())) {
            Path stored = files.filter(file -> file.toString().endsWith(".bin.gz"))
                    .findAny()
                    .orElseThrow(() -> new AssertionError("jcstress stored no results; see " + log));
            InProcessCollector collector = new InProcessCollector();
            DiskReadCollector reader = new DiskReadCollector(stored.toString(), collector);
            try {
                reader.dump();
            } finally {
                reader.close();
            }
            return List.copyOf(collector.getTestResults());
        }
    }

    private static void check(String race, List<TestResult> all, Path log) {
        List<TestResult> forks =
                all.stream().filter(fork -> fork.getName().equals(race)).toList();
        assertThat(forks).as("runs of %s; see %s", race, log).isNotEmpty();
        for (TestResult fork : forks) {
            assertThat(fork.status())
                    .as("%s: %s %s", race, fork.getMessages(), fork.getVmErr())
                    .isEqualTo(Status.NORMAL);
            assertThat(fork.getTotalCount()).as("rounds of %s", race).isPositive();
        }
        TestResult merged = ReportUtils.mergedByName(forks).getFirst();
        List<String> counts = merged.getStateKeys().stream()
                .sorted()
                .map(outcome -> outcome + ": " + merged.getCount(outcome))
                .toList();
        System.out.println(race + " " + counts);
        assertThat(merged.grading().failureMessages)
                .as("forbidden outcomes of %s", race)
                .isEmpty();
    }
}
