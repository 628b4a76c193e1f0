package dev.ringpoll.experiments.results;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ringpoll.experiments.host.Programs;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BuildTest {
    @TempDir
    Path folder;

    @Test
    void theHashFollowsTheCodeAndNotTheStoredResults() throws IOException {
        String hash = jar("first", "dev/A.class=a", "dev/B.class=b", "paper/results/results.csv=old")
                .hash();

        assertThat(jar("rerun", "paper/results/jmh/1.json=new", "dev/B.class=b", "dev/A.class=a")
                        .hash())
                .isEqualTo(hash);
        assertThat(jar("changed", "dev/A.class=a", "dev/B.class=c").hash()).isNotEqualTo(hash);
        assertThat(jar("renamed", "dev/A.class=a", "dev/C.class=b").hash()).isNotEqualTo(hash);
    }

    @ParameterizedTest
    @CsvSource({
        "paper/results/results.csv, false",
        "paper/results/latency/00001.hlog, false",
        "docs/study/results.md, false",
        "pom.xml, true",
        "core/pom.xml, true",
        "core/src/main/java/A.java, true",
        "core/src/main/java/dev/Added.java, true"
    })
    void onlyASourceMakesTheCommitDirty(String written, boolean dirty) throws Exception {
        Build build = checkout();
        String clean = build.commit().orElseThrow();
        write(folder.resolve(written), "changed");

        assertThat(clean).matches("[0-9a-f]{40,}");
        assertThat(build.commit()).contains(dirty ? clean + "-dirty" : clean);
    }

    @Test
    void aCopiedJarHasNoCommit() throws Exception {
        checkout();

        assertThat(new Build(folder.resolve("core/ringpoll.jar")).commit()).isEmpty();
    }

    private Build checkout() throws Exception {
        assumeTrue(Programs.isInstalled("git"));
        for (String file :
                List.of("pom.xml", "core/pom.xml", "core/src/main/java/A.java", "paper/results/results.csv")) {
            write(folder.resolve(file), "committed");
        }
        git("init");
        git("add", ".");
        git("-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-m", "Start");
        return new Build(
                Files.createDirectories(folder.resolve("experiments/target")).resolve("ringpoll.jar"));
    }

    private void git(String... arguments) throws Exception {
        var command = new ArrayList<>(List.of("git", "-C", folder.toString()));
        command.addAll(List.of(arguments));
        var git = new ProcessBuilder(command);
        git.environment().put("GIT_CONFIG_GLOBAL", "/dev/null");
        assertThat(git.start().waitFor()).isZero();
    }

    private Build jar(String name, String... entries) throws IOException {
        Path file = folder.resolve(name + ".jar");
        try (FileSystem jar = FileSystems.newFileSystem(file, Map.of("create", true))) {
            for (String entry : entries) {
                String[] nameAndText = entry.split("=", 2);
                write(jar.getPath(nameAndText[0]), nameAndText[1]);
            }
        }
        return new Build(file);
    }

    private static void write(Path file, String text) throws IOException {
        Files.createDirectories(file.getParent());
        Files.writeString(file, text);
    }
}
