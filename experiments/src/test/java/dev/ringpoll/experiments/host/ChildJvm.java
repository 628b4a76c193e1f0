package dev.ringpoll.experiments.host;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Builds the command that starts another JVM of this JDK, by default on this class path. */
public final class ChildJvm {
    private final Class<?> main;
    private final List<String> wrapper = new ArrayList<>();
    private final List<String> flags = new ArrayList<>();
    private String classPath = System.getProperty("java.class.path");

    private ChildJvm(Class<?> main) {
        this.main = main;
    }

    public static ChildJvm of(Class<?> main) {
        return new ChildJvm(main);
    }

    /** Starts the JVM through another program, such as {@code prlimit}. */
    public ChildJvm under(String... command) {
        wrapper.addAll(List.of(command));
        return this;
    }

    /** Grants the access that an {@code IoRuntime} needs. */
    public ChildJvm withRuntimeAccess() {
        return withFlags("--add-opens=java.base/java.lang=ALL-UNNAMED", "--enable-native-access=ALL-UNNAMED");
    }

    public ChildJvm withFlags(String... more) {
        flags.addAll(List.of(more));
        return this;
    }

    public ChildJvm withClassPath(String entries) {
        classPath = entries;
        return this;
    }

    public List<String> command(String... arguments) {
        List<String> command = new ArrayList<>(wrapper);
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(flags);
        command.addAll(List.of("-cp", classPath, main.getName()));
        command.addAll(List.of(arguments));
        return command;
    }
}
