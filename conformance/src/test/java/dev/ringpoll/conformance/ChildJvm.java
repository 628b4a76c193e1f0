package dev.ringpoll.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A class's main method in a JVM of its own, which fails by throwing. */
public final class ChildJvm {
    /** Locked memory is counted per user and given back late, so each child gets a user of its own. */
    private static final AtomicInteger NEXT_UID = new AtomicInteger(new Random().nextInt(50_000, 60_000));

    private static Path jars;

    private final List<String> wrappers = new ArrayList<>();
    private final List<String> options = new ArrayList<>();
    private final Map<String, String> environment = new HashMap<>();
    private final List<String> mainAndArguments = new ArrayList<>();

    private String nativeAccess = "--enable-native-access=ALL-UNNAMED";

    private ChildJvm() {}

    public static ChildJvm of(Class<?> main, String... arguments) {
        ChildJvm child = new ChildJvm();
        child.mainAndArguments.add(main.getName());
        child.mainAndArguments.addAll(List.of(arguments));
        return child;
    }

    public ChildJvm property(String name, Object value) {
        return option("-D" + name + "=" + value);
    }

    ChildJvm option(String option) {
        options.add(option);
        return this;
    }

    ChildJvm denyNativeAccess() {
        nativeAccess = "--illegal-native-access=deny";
        return this;
    }

    public ChildJvm environment(String name, Object value) {
        environment.put(name, value.toString());
        return this;
    }

    /** Runs under one of prlimit's limits, and not as root, who is exempt from some. */
    ChildJvm limit(String resource, long value) {
        wrappers.addAll(List.of("prlimit", "--" + resource + "=" + value));
        if (Libc.uid() == 0) {
            int uid = unusedUid();
            wrappers.addAll(List.of("setpriv", "--reuid=" + uid, "--regid=" + uid, "--clear-groups"));
        }
        return this;
    }

    /** Returns what it printed. */
    public String succeeds() throws IOException, InterruptedException {
        Path folder = jars();
        List<String> command = new ArrayList<>(wrappers);
        command.addAll(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--add-opens=java.base/java.lang=ALL-UNNAMED",
                nativeAccess,
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                "-D" + Config.PROPERTY + "="
                        + Config.selected().stream().map(Config::name).collect(Collectors.joining(",")),
                "-ea",
                "-cp",
                folder + "/*"));
        System.getProperties().stringPropertyNames().stream()
                .filter(name -> name.startsWith("ringpoll.") && !name.equals(Config.PROPERTY))
                .forEach(name -> command.add("-D" + name + "=" + System.getProperty(name)));
        command.addAll(options);
        command.addAll(mainAndArguments);
        Path log = Files.createTempFile(folder, "child", ".log");
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().putAll(environment);
        Process process = builder.directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            boolean ended = process.waitFor(Duration.ofSeconds(110));
            String output = Files.readString(log);
            assertThat(ended && process.exitValue() == 0)
                    .withFailMessage("%s %s:%n%s", mainAndArguments, ended ? "failed" : "hung", output)
                    .isTrue();
            return output;
        } finally {
            process.destroyForcibly();
        }
    }

    private static int unusedUid() {
        Set<Long> running = Proc.list(Path.of("/proc")).stream()
                .filter(entry -> entry.getFileName().toString().matches("\\d+"))
                .map(process -> Proc.field(process.resolve("status"), "Uid:"))
                .collect(Collectors.toSet());
        String accounts = Proc.read(Path.of("/etc/passwd"));
        return IntStream.generate(NEXT_UID::incrementAndGet)
                .filter(uid -> !running.contains((long) uid) && !accounts.contains(":" + uid + ":"))
                .findFirst()
                .orElseThrow();
    }

    /** The class path, where any user can read it, and as jars, which load classes without a free descriptor. */
    static synchronized Path jars() throws IOException {
        if (jars == null) {
            Path folder = Files.createTempDirectory("ringpoll-classes");
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                try {
                    RuntimeFixture.deleteFlat(folder);
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }));
            Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
            int number = 0;
            for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
                if (entry.isEmpty() || !Files.exists(Path.of(entry))) {
                    continue;
                }
                Path jar = folder.resolve(number++ + ".jar");
                if (Files.isDirectory(Path.of(entry))) {
                    ToolProvider tool = ToolProvider.findFirst("jar").orElseThrow();
                    assertThat(tool.run(System.out, System.err, "-c0f", jar.toString(), "-C", entry, "."))
                            .isZero();
                } else {
                    Files.copy(Path.of(entry), jar);
                }
                Files.setPosixFilePermissions(jar, PosixFilePermissions.fromString("rw-r--r--"));
            }
            jars = folder;
        }
        return jars;
    }
}
