package dev.ringpoll.jdk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class TrampolineTest {
    private static final MethodHandle APART = Trampoline.notInlined(MethodHandles.lookup(), "apart");

    static long apart(int small, long large, byte[] bytes, int index) {
        return large - small + bytes[index];
    }

    /** Calls it until everything is compiled. */
    public static final class Hot {
        private Hot() {}

        public static void main(String[] arguments) throws Throwable {
            for (int i = 0; i < 100_000; i++) {
                call(new byte[1]);
            }
        }

        private static void call(byte[] bytes) throws Throwable {
            long _ = (long) APART.invokeExact(1, 2L, bytes, 0);
        }
    }

    @Test
    void argumentsResultsAndExceptionsPassThrough() throws Throwable {
        assertThat((long) APART.invokeExact(3, 1L << 40, new byte[] {0, 7}, 1)).isEqualTo((1L << 40) + 4);
        assertThatThrownBy(() -> APART.invoke(0, 0L, new byte[0], 0)).isInstanceOf(IndexOutOfBoundsException.class);
    }

    @Test
    void hotSpotCompilesItAndDoesNotInlineIt() throws Exception {
        Process hot = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xbatch",
                        "-XX:+UnlockDiagnosticVMOptions",
                        "-XX:+PrintCompilation",
                        "-XX:+PrintInlining",
                        "-cp",
                        "target/classes:target/test-classes",
                        Hot.class.getName())
                .redirectErrorStream(true)
                .start();
        List<String> lines = hot.inputReader()
                .lines()
                .filter(line -> line.contains("TrampolineTest$Trampoline"))
                .toList();

        assertThat(hot.waitFor()).isZero();
        assertThat(lines)
                .filteredOn(line -> line.contains("@"))
                .anyMatch(line -> line.contains("::apart") && line.contains("hot method too big"))
                .allMatch(line -> line.contains("failed to inline"));
        assertThat(lines)
                .filteredOn(line -> !line.contains("@"))
                .isNotEmpty()
                .allMatch(line -> line.contains("::apart"));
    }
}
