package dev.ringpoll.experiments.results;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * The machine and the build that measured an experiment. It holds nothing that names a host or a path.
 *
 * @param build a hash of the program's contents
 * @param machine a one-way hash that tells machines of the same model apart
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
        String lockedBytesLimit) {

    private static final String UNKNOWN = "unknown";
    private static final int HASH_DIGITS = 16;

    public static Environment current() throws IOException, InterruptedException {
        Path code = codeLocation();
        return new Environment(
                commitOf(code),
                hashOf(code),
                machineHash(),
                System.getProperty("os.name") + " " + System.getProperty("os.version"),
                System.getProperty("java.vendor") + " " + Runtime.version(),
                cpuModel(),
                Runtime.getRuntime().availableProcessors(),
                limit("Max open files"),
                limit("Max locked memory"));
    }

    /** Why runs made here and there must not be mixed; empty if they may. */
    public List<String> differencesFrom(Environment earlier) {
        var differences = new ArrayList<String>();
        compare("build", earlier.build, build, differences);
        compare("machine", earlier.machine, machine, differences);
        compare("kernel", earlier.kernel, kernel, differences);
        compare("JDK", earlier.jdk, jdk, differences);
        compare("CPU", earlier.cpus + " x " + earlier.cpu, cpus + " x " + cpu, differences);
        return differences;
    }

    private static void compare(String what, String then, String now, List<String> differences) {
        if (!then.equals(now)) {
            differences.add("the " + what + " was " + then + " and is now " + now);
        }
    }

    private static Path codeLocation() throws IOException {
        try {
            return Path.of(Environment.class
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation()
                    .toURI());
        } catch (URISyntaxException e) {
            throw new IOException("cannot locate the program's own jar", e);
        }
    }

    /** Hashes contents alone, so that building the same sources again is the same build. */
    private static String hashOf(Path code) throws IOException {
        MessageDigest digest = DigestUtils.getSha256Digest();
        if (Files.isDirectory(code)) {
            try (Stream<Path> files = Files.walk(code)) {
                for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
                    digest.update(Files.readAllBytes(file));
                }
            }
        } else {
            try (var jar = new ZipFile(code.toFile())) {
                jar.stream()
                        .filter(entry -> !entry.getName().startsWith("META-INF/maven/"))
                        .sorted(Comparator.comparing(ZipEntry::getName))
                        .forEach(entry -> digest.update((entry.getName() + entry.getCrc()).getBytes(UTF_8)));
            }
        }
        return HexFormat.of().formatHex(digest.digest()).substring(0, HASH_DIGITS);
    }

    /** A jar that was copied out of its checkout has no commit, whatever repository it now lies in. */
    private static String commitOf(Path code) throws InterruptedException {
        Path folder = code.getParent();
        if (folder == null || !folder.endsWith("experiments/target")) {
            return UNKNOWN;
        }
        try {
            Process git = new ProcessBuilder("git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*")
                    .directory(folder.toFile())
                    .redirectError(ProcessBuilder.Redirect.DISCARD)
                    .start();
            String commit = new String(git.getInputStream().readAllBytes(), UTF_8).strip();
            return git.waitFor() == 0 ? commit : UNKNOWN;
        } catch (IOException noGit) {
            return UNKNOWN;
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
