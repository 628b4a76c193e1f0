package dev.ringpoll.agent.installed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertLinesMatch;

import com.sun.jdi.Bootstrap;
import com.sun.jdi.ReferenceType;
import com.sun.jdi.StackFrame;
import com.sun.jdi.ThreadReference;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.connect.Connector;
import com.sun.jdi.connect.LaunchingConnector;
import com.sun.jdi.event.BreakpointEvent;
import com.sun.jdi.event.ClassPrepareEvent;
import com.sun.jdi.event.Event;
import com.sun.jdi.event.StepEvent;
import com.sun.jdi.event.VMStartEvent;
import com.sun.jdi.request.ClassPrepareRequest;
import com.sun.jdi.request.StepRequest;
import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.MethodModel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Starts JVMs with the agent's jar, as a user does. */
class LaunchTest {
    private static final String AGENT =
            "-javaagent:" + Path.of("target", "ringpoll-agent.jar").toAbsolutePath();
    private static final String ON_OURS = "read 42 on .*ringpoll-carrier-\\d+";
    private static final String ON_JDKS = "read 42 on .*ForkJoinPool.*";
    private static final String OFF = "ringpoll agent: off, and the program runs as without it: ";

    @TempDir
    Path folder;

    private record Run(int status, List<String> lines) {}

    @Test
    void itNeedsNoOtherFlagAndPrintsNothing() throws Exception {
        assertLinesMatch(List.of(ON_OURS), run("exchange", AGENT, "--illegal-native-access=deny").lines);
    }

    @Test
    void theApplicationGetsNoneOfItsAccess() throws Exception {
        assertThat(run("access", AGENT).lines).containsExactly("open false, native false");
    }

    @Test
    void aShutdownHookCanStillUseVirtualThreads() throws Exception {
        Run run = run("exit", AGENT);
        assertLinesMatch(List.of(ON_OURS), run.lines);
        assertThat(run.status).isEqualTo(7);
    }

    @Test
    void theSummaryFollowsTheOptionsAndTheJdksProperties() throws Exception {
        assertThat(run("exchange", AGENT + "=backend=epoll-best,summary", "-Djdk.virtualThreadScheduler.parallelism=3")
                        .lines)
                .contains("ringpoll agent: backend epoll-best (it was asked for), processors 3")
                .anyMatch(line -> line.matches(" +threads_run +[1-9].*"));
    }

    @Test
    void theSummarySaysIfThereWereNoVirtualThreads() throws Exception {
        assertThat(run("platform", AGENT + "=summary").lines).anyMatch(line -> line.contains("ran no virtual threads"));
    }

    @Test
    void aWrongOptionEndsTheJvm() throws Exception {
        Run run = run("platform", AGENT + "=speed=11");
        assertLinesMatch(
                List.of("ringpoll agent: cannot use the option \"speed=11\"; the options are backend=.*"), run.lines);
        assertThat(run.status).isEqualTo(2);
    }

    @Test
    void itStaysOffOnAnotherSystem() throws Exception {
        assertLinesMatch(
                List.of(OFF + "ringpoll runs on Linux .*", ON_JDKS), run("exchange", AGENT, "-Dos.name=Plan 9").lines);
    }

    @Test
    void itInstallsNoHookIfOneDoesNotFit() throws Exception {
        String path = "sun/nio/ch/DatagramDispatcher.class";
        ClassFile files = ClassFile.of();
        try (InputStream original = Object.class.getModule().getResourceAsStream(path)) {
            Files.createDirectories(folder.resolve(path).getParent());
            Files.write(
                    folder.resolve(path),
                    files.transformClass(
                            files.parse(original.readAllBytes()),
                            ClassTransform.dropping(element -> element instanceof MethodModel method
                                    && method.methodName().equalsString("dup"))));
        }
        assertLinesMatch(
                List.of(OFF + "its hook in sun.nio.ch.DatagramDispatcher.dup does not fit JDK .*", ON_JDKS),
                run("exchange", AGENT, "--patch-module=java.base=" + folder).lines);
    }

    @Test
    void itRunsOnTheBaseModuleAlone() throws Exception {
        assertLinesMatch(List.of(ON_OURS), run("exchange", AGENT, "--limit-modules=java.base,java.instrument").lines);
    }

    @Test
    void itMayBeNamedTwice() throws Exception {
        assertLinesMatch(List.of("ringpoll agent: it is named twice.*", ON_OURS), run("exchange", AGENT, AGENT).lines);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anotherAgentMayRewriteTheSameClasses(boolean oursFirst) throws Exception {
        String other = agentOf(Programs.class);
        assertLinesMatch(List.of(ON_OURS), run("exchange", oursFirst ? AGENT : other, oursFirst ? other : AGENT).lines);
    }

    @Test
    void whereIoUringIsRefusedItUsesEpollUnlessToldNotTo() throws Exception {
        String container = agentOf(Container.class);
        String access = "--enable-native-access=ALL-UNNAMED";
        assertLinesMatch(
                List.of(ON_OURS, "ringpoll agent: backend epoll-best \\(hybrid is unavailable: .*", ">> counters >>"),
                run("exchange", access, container, AGENT + "=summary").lines);
        assertLinesMatch(
                List.of(OFF + "hybrid is unavailable: .*", ON_JDKS),
                run("exchange", access, container, AGENT + "=backend=hybrid").lines);
    }

    @Test
    void aDebuggerStopsAndStepsAVirtualThread() throws Exception {
        LaunchingConnector connector = Bootstrap.virtualMachineManager().defaultConnector();
        Map<String, Connector.Argument> arguments = connector.defaultArguments();
        arguments.get("options").setValue('"' + AGENT + "\" -cp target/test-classes");
        arguments.get("main").setValue(Programs.class.getName() + " exchange");
        VirtualMachine vm = connector.launch(arguments);
        try {
            assertThat(vm.eventQueue().remove()).hasOnlyElementsOfType(VMStartEvent.class);
            ClassPrepareRequest prepared = vm.eventRequestManager().createClassPrepareRequest();
            prepared.addClassFilter(Programs.class.getName());
            prepared.enable();
            ReferenceType programs = next(vm, ClassPrepareEvent.class).referenceType();
            vm.eventRequestManager()
                    .createBreakpointRequest(
                            programs.methodsByName("readByte").getFirst().location())
                    .enable();
            ThreadReference thread = next(vm, BreakpointEvent.class).thread();
            assertThat(thread.isVirtual()).isTrue();
            StepRequest step =
                    vm.eventRequestManager().createStepRequest(thread, StepRequest.STEP_LINE, StepRequest.STEP_OVER);
            step.enable();
            StackFrame frame = next(vm, StepEvent.class).thread().frame(0);
            assertThat(frame.getValue(frame.visibleVariableByName("value"))).hasToString("42");
            step.disable();
            vm.dispose();
            assertThat(vm.process().inputReader().readLine()).matches(ON_OURS);
        } finally {
            vm.process().destroyForcibly();
        }
    }

    private static <E extends Event> E next(VirtualMachine vm, Class<E> kind) throws InterruptedException {
        while (true) {
            vm.resume();
            for (Event event : vm.eventQueue().remove()) {
                if (kind.isInstance(event)) {
                    return kind.cast(event);
                }
            }
        }
    }

    private String agentOf(Class<?> premain) throws IOException {
        Manifest manifest = new Manifest();
        Map.of("Manifest-Version", "1.0", "Premain-Class", premain.getName(), "Can-Retransform-Classes", "true")
                .forEach(manifest.getMainAttributes()::putValue);
        Path jar = folder.resolve("other.jar");
        new JarOutputStream(Files.newOutputStream(jar), manifest).close();
        return "-javaagent:" + jar;
    }

    private Run run(String program, String... flags) throws Exception {
        List<String> command = new ArrayList<>(
                List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
        command.addAll(List.of(flags));
        command.addAll(List.of("-cp", "target/test-classes", Programs.class.getName(), program));
        Path output = folder.resolve("output");
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(output.toFile());
        builder.environment().remove("JAVA_TOOL_OPTIONS");
        Process process = builder.start();
        try {
            assertThat(process.waitFor(Duration.ofSeconds(40)))
                    .as("%s ends", command)
                    .isTrue();
            return new Run(process.exitValue(), Files.readAllLines(output));
        } finally {
            process.destroyForcibly();
        }
    }
}
