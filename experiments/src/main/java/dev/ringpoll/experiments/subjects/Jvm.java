package dev.ringpoll.experiments.subjects;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** How every measured JVM is started: with the defaults for heap, collector and compilers, as users run it. */
public final class Jvm {
    static final List<String> FLAGS = List.of(
            "--add-opens=java.base/java.lang=ALL-UNNAMED",
            "--enable-native-access=ALL-UNNAMED",
            // The JDK and Netty would serve IPv4 through IPv6 sockets, a longer path than the others take.
            "-Djava.net.preferIPv4Stack=true",
            // The JIT's threads are watched, so they must not come and go.
            "-XX:-UseDynamicNumberOfCompilerThreads",
            // A JVM that is killed would leave this file behind.
            "-XX:+PerfDisableSharedMem");

    private Jvm() {}

    public static List<String> command(Class<?> main, List<String> arguments) {
        return java(List.of("-cp", System.getProperty("java.class.path"), main.getName()), arguments);
    }

    static List<String> command(Path jar, List<String> arguments) {
        return java(List.of("-jar", jar.toString()), arguments);
    }

    private static List<String> java(List<String> program, List<String> arguments) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(FLAGS);
        command.addAll(program);
        command.addAll(arguments);
        return command;
    }
}
