package dev.ringpoll.agent.launcher;

import java.lang.instrument.Instrumentation;
import java.lang.module.Configuration;
import java.lang.module.ModuleFinder;
import java.lang.reflect.InvocationTargetException;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.Set;
import org.jspecify.annotations.NullMarked;
import org.jspecify.annotations.Nullable;

/**
 * The agent's entry point. It loads the rest of the jar as a module in a layer of its own, so that the access to the JDK
 * which the agent needs is not given to the application too.
 */
@NullMarked
public final class Premain {
    private static final String MODULE = "ringpoll.agent";
    private static final int OLDEST_JDK = 25;

    private Premain() {}

    /** Whatever this threw would abort the JVM. */
    public static void premain(@Nullable String options, Instrumentation instrumentation) {
        if (Runtime.version().feature() < OLDEST_JDK) {
            refuse("it needs JDK 25.0.3 or later, and this is " + Runtime.version());
            return;
        }
        try {
            Class.forName("dev.ringpoll.agent.Agent", true, loadModule())
                    .getMethod("start", String.class, Instrumentation.class)
                    .invoke(null, options == null ? "" : options, instrumentation);
        } catch (InvocationTargetException e) {
            refuse(describe(e.getTargetException()));
        } catch (ReflectiveOperationException | URISyntaxException | RuntimeException | LinkageError e) {
            refuse(e.toString());
        }
    }

    private static ClassLoader loadModule() throws URISyntaxException {
        Path jar = Path.of(Premain.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        ModuleLayer boot = ModuleLayer.boot();
        Configuration modules = boot.configuration().resolve(ModuleFinder.of(jar), ModuleFinder.of(), Set.of(MODULE));
        return boot.defineModulesWithOneLoader(modules, ClassLoader.getPlatformClassLoader())
                .findLoader(MODULE);
    }

    private static String describe(Throwable failure) {
        String message = failure.getMessage();
        return message == null || failure instanceof Error ? failure.toString() : message;
    }

    private static void refuse(String reason) {
        System.err.println(
                "ringpoll agent: off, and the program runs as without it: " + reason.replaceAll("\\s+", " "));
    }
}
