package dev.ringpoll.conformance;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.platform.commons.support.HierarchyTraversalMode;
import org.junit.platform.commons.support.ReflectionSupport;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/**
 * Runs the tests that a file lists, where there is no Maven: in the guests of {@code .ci/kernels}. The format is
 * described in {@code .ci/guest/tests}. Unlike JUnit's console launcher, it fails on any one line that runs no test, so
 * that renaming a test cannot drop it from the list unnoticed.
 */
final class GuestSuite {
    private static final String DEFAULT_CONFIGS =
            "epoll,epoll-best,hybrid,readiness,caller,registered,provided,multishot,adaptive";
    private static final int FRAMES_SHOWN = 6;

    private final Launcher launcher = LauncherFactory.create();
    private final PrintStream out;

    /** Given on the command line, which overrides the list. Empty if it was not. */
    private final String chosenConfigs = System.getProperty(Config.PROPERTY, "");

    private int passed;
    private int failed;
    private int skipped;

    private record Line(String name, List<DiscoverySelector> selectors, String configs) {}

    private GuestSuite(PrintStream out) {
        this.out = out;
    }

    public static void main(String[] arguments) throws IOException {
        boolean succeeded = new GuestSuite(System.out).run(Files.readAllLines(Path.of(arguments[0])));
        // A test that timed out may have left threads behind.
        System.exit(succeeded ? 0 : 1);
    }

    private boolean run(List<String> list) {
        // Names are resolved first, so that a wrong one does not cost a whole run.
        List<Line> lines = new ArrayList<>();
        for (String text : list) {
            if (!text.isBlank() && !text.strip().startsWith("#")) {
                parse(text.strip()).ifPresentOrElse(lines::add, () -> fail(text, "there is no such test"));
            }
        }
        if (failed == 0) {
            lines.forEach(this::execute);
        }
        out.println(passed + " passed, " + failed + " failed, " + skipped + " skipped");
        return passed > 0 && failed == 0;
    }

    private static Optional<Line> parse(String text) {
        String[] fields = text.split("\\s+", 2);
        String[] names = fields[0].split("#", 2);
        String configs = fields.length > 1 ? fields[1] : DEFAULT_CONFIGS;
        return ReflectionSupport.tryToLoadClass(GuestSuite.class.getPackageName() + "." + names[0])
                .toOptional()
                .map(type -> names.length > 1
                        ? methods(type, names[1])
                        : List.<DiscoverySelector>of(DiscoverySelectors.selectClass(type)))
                .filter(selectors -> !selectors.isEmpty())
                .map(selectors -> new Line(fields[0], selectors, configs));
    }

    private static List<DiscoverySelector> methods(Class<?> type, String name) {
        return ReflectionSupport.streamMethods(
                        type, method -> method.getName().equals(name), HierarchyTraversalMode.TOP_DOWN)
                .<DiscoverySelector>map(method -> DiscoverySelectors.selectMethod(type, method))
                .toList();
    }

    private void execute(Line line) {
        System.setProperty(Config.PROPERTY, chosenConfigs.isEmpty() ? line.configs() : chosenConfigs);
        int passedBefore = passed;
        int failedBefore = failed;
        long start = System.nanoTime();
        launcher.execute(
                LauncherDiscoveryRequestBuilder.request()
                        .selectors(line.selectors())
                        .configurationParameter("junit.jupiter.execution.timeout.default", "120s")
                        .configurationParameter(
                                "junit.jupiter.execution.timeout.thread.mode.default", "SEPARATE_THREAD")
                        .build(),
                new Reporter());
        if (passed == passedBefore && failed == failedBefore) {
            fail(line.name(), "no test ran to its end");
        }
        out.printf(
                "%6.1f s %4d passed %3d failed  %s%n",
                Duration.ofNanos(System.nanoTime() - start).toMillis() / 1000.0,
                passed - passedBefore,
                failed - failedBefore,
                line.name());
    }

    private void fail(String name, String reason) {
        failed++;
        out.println("FAILED " + name + ": " + reason);
    }

    /** Prints each failure when it happens, so that it is on the console even if the guest hangs later. */
    private final class Reporter implements TestExecutionListener {
        private TestPlan plan;

        @Override
        public void testPlanExecutionStarted(TestPlan plan) {
            this.plan = plan;
        }

        @Override
        public void executionSkipped(TestIdentifier test, String reason) {
            skipped++;
            out.println("skipped " + name(test) + ": " + reason);
        }

        @Override
        public void executionFinished(TestIdentifier test, TestExecutionResult result) {
            String reason = result.getThrowable().map(Throwable::toString).orElse("");
            switch (result.getStatus()) {
                case SUCCESSFUL -> passed += test.isTest() ? 1 : 0;
                case ABORTED -> executionSkipped(test, reason);
                case FAILED -> {
                    fail(name(test), reason);
                    result.getThrowable().ifPresent(this::printOrigin);
                }
            }
        }

        private String name(TestIdentifier test) {
            return plan.getParent(test)
                            .filter(parent -> !plan.getRoots().contains(parent))
                            .map(parent -> name(parent) + " > ")
                            .orElse("")
                    + test.getDisplayName();
        }

        /** Leaves out the frames of JUnit and the JDK, which would bury the rest. */
        private void printOrigin(Throwable failure) {
            Stream.of(failure.getStackTrace())
                    .filter(frame -> frame.getClassName().startsWith("dev.ringpoll."))
                    .filter(frame -> !frame.getClassName().equals(GuestSuite.class.getName()))
                    .limit(FRAMES_SHOWN)
                    .forEach(frame -> out.println("    at " + frame));
            if (failure.getCause() != null) {
                out.println("  caused by " + failure.getCause());
                printOrigin(failure.getCause());
            }
        }
    }
}
