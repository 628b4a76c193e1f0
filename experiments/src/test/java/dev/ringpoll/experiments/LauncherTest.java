package dev.ringpoll.experiments;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which JDK the {@code ringpoll} script chooses. */
class LauncherTest {
    @TempDir
    Path home;

    @ParameterizedTest
    @ValueSource(strings = {"25.0.3", "25.0.10", "25.0.5.1", "25.1", "26", "26.0.1", "27-ea", "100"})
    void javaHomeIsUsedFrom25Update3(String version) throws Exception {
        assertThat(chosenWhenJavaHomeIs(version)).isEqualTo(home.toString());
    }

    @ParameterizedTest
    @ValueSource(strings = {"1.8.0_452", "9", "21.0.9", "24.0.3", "25", "25-ea", "25.0.2", "25.0.2.9", ""})
    void anEarlierJavaHomeIsPassedOverForTheJdkOnThePath(String version) throws Exception {
        assertThat(chosenWhenJavaHomeIs(version)).isEqualTo(ownJdk().toString());
    }

    private String chosenWhenJavaHomeIs(String version) throws IOException, InterruptedException {
        Files.writeString(
                home.resolve("release"), "JAVA_VERSION=\"" + version + "\"\nJAVA_VERSION_DATE=\"2026-04-21\"\n");
        Files.createFile(
                Files.createDirectory(home.resolve("bin")).resolve("javac"),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        ProcessBuilder launcher = new ProcessBuilder("../ringpoll", "jdk").redirectErrorStream(true);
        launcher.environment().put("JAVA_HOME", home.toString());
        launcher.environment().put("PATH", ownJdk().resolve("bin") + ":" + System.getenv("PATH"));
        Process process = launcher.start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
        assertThat(process.waitFor()).as(output).isZero();
        return output;
    }

    private static Path ownJdk() throws IOException {
        return Path.of(System.getProperty("java.home")).toRealPath();
    }
}
