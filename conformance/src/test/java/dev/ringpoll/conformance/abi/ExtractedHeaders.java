package dev.ringpoll.conformance.abi;

import dev.ringpoll.conformance.Tool;
import java.io.IOException;
import java.lang.foreign.MemoryLayout;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Asks the Java bindings that jextract generates from the headers. */
final class ExtractedHeaders implements Headers {
    private static final String PACKAGE = "extracted";
    private static final String CONSTANTS_CLASS = "Constants";

    private final Path classes;

    /** Generates the bindings, and compiles them, in a folder that holds nothing older. */
    ExtractedHeaders(String jextract, Path folder) throws IOException, InterruptedException {
        Path header = Files.writeString(folder.resolve("ringpoll.h"), INCLUDES);
        Path sources = folder.resolve("sources");
        new Tool(
                        jextract,
                        "download it from https://jdk.java.net/jextract/ and put its bin folder on the PATH,"
                                + " or build without -Pjextract")
                .run(
                        "--output",
                        sources.toString(),
                        "--target-package",
                        PACKAGE,
                        "--header-class-name",
                        CONSTANTS_CLASS,
                        header.toString());
        classes = folder.resolve("classes");
        try (Stream<Path> generated = Files.list(sources.resolve(PACKAGE))) {
            Stream<String> options = Stream.of("-proc:none", "-nowarn", "-d", classes.toString());
            new Tool(Path.of(System.getProperty("java.home"), "bin", "javac").toString(), "run the build on a JDK")
                    .run(Stream.concat(options, generated.map(Path::toString)).toArray(String[]::new));
        }
    }

    @Override
    public Map<Fact, Long> evaluate(Set<Fact> facts) throws IOException, ReflectiveOperationException {
        Map<Fact, Long> values = new HashMap<>();
        try (URLClassLoader loader =
                new URLClassLoader(new URL[] {classes.toUri().toURL()})) {
            for (Fact fact : facts) {
                Optional<Long> value = switch (fact) {
                    case Fact.Constant(String name) -> ask(loader, CONSTANTS_CLASS, name);
                    case Fact.StructSize(String struct) -> ask(loader, struct, "layout");
                    case Fact.FieldOffset(String struct, String field) -> ask(loader, struct, field + "$offset");
                    case Fact.FieldSize(String struct, String field) -> ask(loader, struct, field + "$layout");
                };
                value.ifPresent(number -> values.put(fact, number));
            }
        }
        return values;
    }

    /** The number that a generated method returns, or the size of the layout that it returns. */
    private static Optional<Long> ask(ClassLoader loader, String className, String methodName)
            throws ReflectiveOperationException {
        Method method;
        try {
            method = loader.loadClass(PACKAGE + "." + className).getMethod(methodName);
        } catch (ClassNotFoundException | NoSuchMethodException absent) {
            return Optional.empty();
        }
        // jextract spreads a large header over superclasses that are not public.
        method.setAccessible(true);
        Object answer = method.invoke(null);
        return Optional.of(answer instanceof MemoryLayout layout ? layout.byteSize() : ((Number) answer).longValue());
    }
}
