package dev.ringpoll.jdk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ringpoll.IoRuntime;
import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.MethodModel;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JvmRequirementsTest {
    private static final String OPENS = "--add-opens=java.base/java.lang=ALL-UNNAMED";

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"25.0.3+9-LTS", "25.0.10", "25.0.5.1+2-1-deb13u1-Debian", "26", "27-ea+5", "100"})
    void laterVersionsAreAccepted(String version) {
        assertThatNoException().isThrownBy(() -> JvmRequirements.checkVersion(Runtime.Version.parse(version)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"25", "25.0.2+10", "25.0.3-ea+1"})
    void earlierVersionsAreRefused(String version) {
        assertThatThrownBy(() -> JvmRequirements.checkVersion(Runtime.Version.parse(version)))
                .isInstanceOf(UnsupportedOperationException.class)
                .hasMessageContaining("25.0.3 or later")
                .hasMessageEndingWith(version);
    }

    @ParameterizedTest
    @CsvSource({"Mac OS X, aarch64", "Linux, riscv64"})
    void otherPlatformsAreRefused(String os, String arch) {
        assertThatThrownBy(() -> JvmRequirements.checkPlatform(os, arch))
                .isInstanceOf(UnsupportedOperationException.class)
                .hasMessageEndingWith(os + " on " + arch);
    }

    @Test
    void thisJdkIsAccepted() throws Exception {
        assertThat(callBuilderTwice(OPENS)).containsExactly("accepted", "accepted");
    }

    @Test
    void aJdkWithoutTheHookIsRefusedWithTheCauseEveryTime() throws Exception {
        assertThat(callBuilderTwice(OPENS, "--patch-module=java.base=" + patchThatRemovesTheHook()))
                .hasSize(2)
                .allSatisfy(line -> assertThat(line)
                        .startsWith("java.lang.UnsupportedOperationException")
                        .contains("JDK " + Runtime.version(), "NoSuchMethodException", "VirtualThreadBuilder"));
    }

    @Test
    void aMissingFlagIsNamedEveryTime() throws Exception {
        assertThat(callBuilderTwice())
                .hasSize(2)
                .allSatisfy(line -> assertThat(line)
                        .startsWith("java.lang.IllegalStateException")
                        .endsWith("--add-opens java.base/java.lang=ALL-UNNAMED"));
    }

    private Path patchThatRemovesTheHook() throws IOException {
        String name = "java/lang/ThreadBuilders$VirtualThreadBuilder.class";
        ClassFile files = ClassFile.of();
        byte[] patched = files.transformClass(
                files.parse(Path.of(URI.create("jrt:/java.base/" + name))),
                ClassTransform.dropping(element -> element instanceof MethodModel method
                        && method.methodType().equalsString("(Ljava/util/concurrent/Executor;)V")));
        Path patch = folder.resolve("patch");
        Files.createDirectories(patch.resolve(name).getParent());
        Files.write(patch.resolve(name), patched);
        return patch;
    }

    private List<String> callBuilderTwice(String... flags) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of(flags));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), CallsBuilderTwice.class.getName()));
        Path output = folder.resolve("output");
        Path errors = folder.resolve("errors");
        Process child = new ProcessBuilder(command)
                .redirectOutput(output.toFile())
                .redirectError(errors.toFile())
                .start();
        try {
            assertThat(child.waitFor(Duration.ofSeconds(100))).isTrue();
            assertThat(child.exitValue()).as(Files.readString(errors)).isZero();
            return Files.readAllLines(output);
        } finally {
            child.destroyForcibly();
        }
    }

    static final class CallsBuilderTwice {
        private CallsBuilderTwice() {}

        public static void main(String[] arguments) {
            for (int call = 0; call < 2; call++) {
                try {
                    IoRuntime.builder();
                    System.out.println("accepted");
                } catch (RuntimeException e) {
                    System.out.println(e);
                }
            }
        }
    }
}
