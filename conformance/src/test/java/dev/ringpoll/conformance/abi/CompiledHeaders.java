package dev.ringpoll.conformance.abi;

import dev.ringpoll.conformance.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Asks the C compiler, by building and running a program that prints one line a fact. */
record CompiledHeaders(String compiler, Path folder) implements Headers {
    private static final String ABSENT = "absent";

    @Override
    public Map<Fact, Long> evaluate(Set<Fact> facts) throws IOException, InterruptedException {
        List<Fact> asked = List.copyOf(facts);
        Path source = Files.writeString(Files.createDirectories(folder).resolve("facts.c"), program(asked));
        String executable = folder.resolve("facts").toString();
        new Tool(
                        compiler,
                        "checking the bindings needs a C compiler and the headers of Linux 6.1 or later"
                                + " (apt install gcc libc6-dev linux-libc-dev)")
                .run("-o", executable, source.toString());
        List<String> lines = new Tool(executable, "build in a folder that is not mounted noexec")
                .run()
                .lines()
                .toList();

        Map<Fact, Long> values = new HashMap<>();
        for (int i = 0; i < asked.size(); i++) {
            if (!lines.get(i).equals(ABSENT)) {
                values.put(asked.get(i), Long.parseLong(lines.get(i)));
            }
        }
        return values;
    }

    private static String program(List<Fact> facts) {
        StringBuilder text = new StringBuilder(INCLUDES).append("#include <stdio.h>\nint main(void) {\n");
        for (Fact fact : facts) {
            String print = "printf(\"%lld\\n\", (long long) (" + fact + "));\n";
            text.append(
                    Bindings.NEWER_THAN_OLDEST_HEADERS.contains(fact)
                            ? "#ifdef " + fact + "\n" + print + "#else\nputs(\"" + ABSENT + "\");\n#endif\n"
                            : print);
        }
        return text.append("return 0;\n}\n").toString();
    }
}
