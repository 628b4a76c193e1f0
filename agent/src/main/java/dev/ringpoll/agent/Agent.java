package dev.ringpoll.agent;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.ringpoll.BackendUnavailableException;
import dev.ringpoll.IoRuntime;
import dev.ringpoll.agent.hooks.JdkPatches;
import dev.ringpoll.agent.hooks.SelectorHooks;
import dev.ringpoll.agent.hooks.SocketHooks;
import dev.ringpoll.agent.hooks.ThreadHooks;
import dev.ringpoll.agent.rewrite.Bridge;
import dev.ringpoll.agent.rewrite.Patch;
import dev.ringpoll.agent.rewrite.Rewriter;
import dev.ringpoll.descriptor.Handles;
import dev.ringpoll.epoll.BestEpollBackend;
import dev.ringpoll.jdk.JvmRequirements;
import dev.ringpoll.jdk.Preloader;
import dev.ringpoll.scheduler.DefaultScheduler;
import dev.ringpoll.scheduler.Scheduler;
import dev.ringpoll.uring.HybridBackend;
import java.io.IOException;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ForkJoinPool;
import org.jspecify.annotations.Nullable;

/** Starts a runtime, and has the JDK use it. The JDK's classes change last, all of them or none. */
public final class Agent {
    private static final int WRONG_OPTION_STATUS = 2;

    /** A runtime, and why it has its backend. */
    private record Started(IoRuntime runtime, String reason) {}

    private Agent() {}

    /** The launcher prints the message of whatever this throws. */
    public static void start(String optionText, Instrumentation instrumentation)
            throws IOException, ReflectiveOperationException, UnmodifiableClassException {
        gainAccess(instrumentation);
        Options options = parseOrExit(optionText);
        if (Bridge.exists()) {
            System.err.println("ringpoll agent: it is named twice, and only the first counts");
            return;
        }
        JvmRequirements.check();

        boolean managed = ModuleLayer.boot().findModule("java.management").isPresent();
        Bridge bridge =
                new Bridge(List.of(ThreadHooks.class, SocketHooks.class, SelectorHooks.class, Management.class));
        List<Patch> patches = new ArrayList<>(new JdkPatches(bridge).all());
        if (managed) {
            patches.add(Management.patch(bridge));
        }
        List<ClassDefinition> rewritten = Rewriter.rewrite(patches);

        ForkJoinPool jdkScheduler =
                (ForkJoinPool) read(Class.forName("java.lang.VirtualThread"), "DEFAULT_SCHEDULER", null);
        Started started = startRuntime(options, jdkScheduler.getParallelism());
        IoRuntime runtime = started.runtime();
        Status status = new Status(runtime, started.reason());
        try {
            Preloader.loadClassesUsedBy(ThreadHooks.class);
            DefaultScheduler scheduler = new DefaultScheduler((Scheduler) read(IoRuntime.class, "scheduler", runtime));
            Handles handles = (Handles) read(IoRuntime.class, "handles", runtime);
            bridge.connect(List.of(
                    new ThreadHooks(scheduler, jdkScheduler),
                    new SocketHooks(scheduler, handles),
                    new SelectorHooks(scheduler, handles),
                    new Management(status)));
            instrumentation.redefineClasses(rewritten.toArray(ClassDefinition[]::new));
        } catch (Throwable failure) {
            runtime.close();
            throw failure;
        }
        if (options.summary()) {
            Runtime.getRuntime()
                    .addShutdownHook(new Thread(() -> System.err.print(status.summary()), "ringpoll-summary"));
        }
    }

    private static Options parseOrExit(String text) {
        try {
            return Options.parse(text);
        } catch (IllegalArgumentException wrong) {
            System.err.println("ringpoll agent: " + wrong.getMessage());
            exit(WRONG_OPTION_STATUS);
            throw wrong;
        }
    }

    /** On JDK 28, {@code System.exit} and {@code halt} wait for the call of {@code premain} that they are in. */
    @SuppressWarnings("restricted")
    private static void exit(int status) {
        Linker linker = Linker.nativeLinker();
        MethodHandle exit =
                linker.downcallHandle(linker.defaultLookup().findOrThrow("_exit"), FunctionDescriptor.ofVoid(JAVA_INT));
        try {
            exit.invokeExact(status);
        } catch (Throwable e) {
            throw new AssertionError("_exit does not return", e);
        }
    }

    /** What {@code --add-opens} and {@code --enable-native-access} would give, for the agent's module alone. */
    private static void gainAccess(Instrumentation instrumentation) throws ReflectiveOperationException {
        open(instrumentation, "java.base", "java.lang", "java.io", "java.util.concurrent", "sun.net", Bridge.PACKAGE);
        open(instrumentation, "jdk.httpserver", "sun.net.httpserver");
        Method enableNativeAccess = Module.class.getDeclaredMethod("implAddEnableNativeAccess");
        enableNativeAccess.setAccessible(true);
        enableNativeAccess.invoke(Agent.class.getModule());
    }

    private static void open(Instrumentation instrumentation, String moduleName, String... packages) {
        Map<String, Set<Module>> opened = new HashMap<>();
        for (String name : packages) {
            opened.put(name, Set.of(Agent.class.getModule()));
        }
        ModuleLayer.boot()
                .findModule(moduleName)
                .ifPresent(module ->
                        instrumentation.redefineModule(module, Set.of(), Map.of(), opened, Set.of(), Map.of()));
    }

    private static Started startRuntime(Options options, int jdkParallelism) throws IOException {
        int processors = options.processors().orElse(Math.min(jdkParallelism, Options.MAX_PROCESSORS));
        IoRuntime.Builder builder = IoRuntime.builder().processors(processors);
        Integer maxPoolSize = Integer.getInteger("jdk.virtualThreadScheduler.maxPoolSize");
        if (maxPoolSize != null) {
            builder.maxSpareCarriers(Math.clamp(maxPoolSize - processors, 0, Scheduler.MAX_SPARE_CARRIERS));
        }
        boolean automatic = options.backend().equals("auto");
        String reason = automatic ? "it is the preferred backend" : "it was asked for";
        if (!options.backend().equals("epoll-best")) {
            // The JDK makes the reads and the file calls itself.
            HybridBackend hybrid =
                    HybridBackend.builder().ringReads(false).ringFiles(false).build();
            try {
                return new Started(builder.backend(hybrid).start(), reason);
            } catch (BackendUnavailableException refused) {
                reason = "hybrid is unavailable: " + refused.getMessage();
                if (!automatic) {
                    throw new BackendUnavailableException(reason);
                }
            }
        }
        return new Started(builder.backend(new BestEpollBackend()).start(), reason);
    }

    /** Neither the JDK's scheduler nor a runtime's parts are public. */
    private static Object read(Class<?> type, String name, @Nullable Object from) throws ReflectiveOperationException {
        Field field = type.getDeclaredField(name);
        field.setAccessible(true);
        return field.get(from);
    }
}
