package dev.ringpoll.experiments;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;

class PackagesTest {
    private static final Pattern DEPENDENCY =
            Pattern.compile("(?m)^\\s+(dev\\.ringpoll\\.experiments\\S*)\\s+-> (dev\\.ringpoll\\.experiments\\S*)");

    @Test
    void noPackagesFormACycle() {
        Map<String, Set<String>> uses = dependencies();
        assertThat(uses.get("dev.ringpoll.experiments.measure")).contains("dev.ringpoll.experiments.model");

        // Peels off the packages that use none of those left. What stays is in a cycle, or uses one.
        while (uses.entrySet().removeIf(entry -> Collections.disjoint(entry.getValue(), uses.keySet()))) {
            uses.values().forEach(used -> used.retainAll(uses.keySet()));
        }

        assertThat(uses).isEmpty();
    }

    private static Map<String, Set<String>> dependencies() {
        var report = new StringWriter();
        var out = new PrintWriter(report);
        assertThat(ToolProvider.findFirst("jdeps")
                        .orElseThrow()
                        .run(out, out, "-verbose:package", "-filter:package", "target/classes"))
                .isZero();
        Map<String, Set<String>> uses = new TreeMap<>();
        DEPENDENCY
                .matcher(report.toString())
                .results()
                .forEach(match -> uses.computeIfAbsent(match.group(1), _ -> new TreeSet<>())
                        .add(match.group(2)));
        return uses;
    }
}
