package dev.ringpoll.experiments.results;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import dev.ringpoll.experiments.host.MachineTimes;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The machine and the build that measured an experiment. It holds nothing that names a host or a path.
 *
 * @param build a hash of the program's contents, without the stored results that it carries
 * @param machine a one-way hash that tells machines of the same model apart
 * @param interruptsApart whether the kernel keeps interrupts and softirqs out of processes' clocks: yes, no or unknown
 * @param chosenCpus those that the user chose for each side, or empty
 * @param generator the host that sent the load, unless that was this one
 */
public record Environment(
        String commit,
        String build,
        String machine,
        String kernel,
        String jdk,
        String cpu,
        int cpus,
        String openFilesLimit,
        String lockedBytesLimit,
        String interruptsApart,
        String chosenCpus,
        @JsonSetter(nulls = Nulls.SET) @Nullable Environment generator)
        implements Serializable {

    private static final String UNKNOWN = "unknown";
    private static final int HASH_DIGITS = 16;

    public static Environment current() throws IOException {
        Build build = Build.running();
        return new Environment(
                build.commit().orElse(UNKNOWN),
                build.hash().substring(0, HASH_DIGITS),
                machineHash(),
                System.getProperty("os.name") + " " + System.getProperty("os.version"),
                System.getProperty("java.vendor") + " " + Runtime.version(),
                cpuModel(),
                Runtime.getRuntime().availableProcessors(),
                limit("Max open files"),
                limit("Max locked memory"),
                MachineTimes.accountsInterruptsApart() ? "yes" : "no",
                "",
                null);
    }

    public Environment with(String cpuChoice, @Nullable Environment loadFrom) {
        return new Environment(
                commit,
                build,
                machine,
                kernel,
                jdk,
                cpu,
                cpus,
                openFilesLimit,
                lockedBytesLimit,
                interruptsApart,
                cpuChoice,
                loadFrom);
    }

    /** Adds the fields that releases up to 0.2.0 did not write. */
    static void migrate(JsonNode stored) {
        if (stored instanceof ObjectNode fields && !fields.has("generator")) {
            fields.put("interruptsApart", UNKNOWN).put("chosenCpus", "").putNull("generator");
        }
    }

    /** Why runs made here and there must not be mixed; empty if they may. */
    public List<String> differencesFrom(Environment earlier) {
        var differences = new ArrayList<String>();
        compare("build", earlier.build, build, differences);
        compare("machine", earlier.machine, machine, differences);
        compare("kernel", earlier.kernel, kernel, differences);
        compare("JDK", earlier.jdk, jdk, differences);
        compare("CPU", earlier.cpus + " x " + earlier.cpu, cpus + " x " + cpu, differences);
        compare("choice of CPUs", "'" + earlier.chosenCpus + "'", "'" + chosenCpus + "'", differences);
        if (earlier.generator != null && generator != null) {
            generator
                    .differencesFrom(earlier.generator)
                    .forEach(each -> differences.add("on the load's host, " + each));
        }
        compare(
                "number of hosts",
                earlier.generator == null ? "one" : "two",
                generator == null ? "one" : "two",
                differences);
        return differences;
    }

    private static void compare(String what, String then, String now, List<String> differences) {
        if (!then.equals(now)) {
            differences.add("the " + what + " was " + then + " and is now " + now);
        }
    }

    private static String machineHash() throws IOException {
        Path id = Path.of("/etc/machine-id");
        String secret = Files.isReadable(id) ? Files.readString(id).strip() : "";
        return secret.isEmpty()
                ? UNKNOWN
                : DigestUtils.sha256Hex("ringpoll " + secret).substring(0, HASH_DIGITS);
    }

    /** x86 kernels give a model name; Arm kernels give a part number. */
    private static String cpuModel() throws IOException {
        List<String> lines = Files.readAllLines(Path.of("/proc/cpuinfo"));
        return System.getProperty("os.arch") + " "
                + after("model name", lines)
                        .or(() -> after("CPU part", lines).map(part -> "part " + part))
                        .orElse(UNKNOWN);
    }

    private static String limit(String name) throws IOException {
        return after(name, Files.readAllLines(Path.of("/proc/self/limits")))
                .map(softAndHard -> softAndHard.split("\\s+", 2)[0])
                .orElse(UNKNOWN);
    }

    private static Optional<String> after(String prefix, List<String> lines) {
        return lines.stream()
                .filter(line -> line.startsWith(prefix))
                .map(line -> line.substring(prefix.length()).replaceFirst("^[\\s:]+", ""))
                .findFirst();
    }
}
