package dev.ringpoll.experiments.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.ringpoll.experiments.model.Settings;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;

class RandomReadsTest {
    @Test
    void onlyTheWholeRightBlockCounts() throws IOException {
        try (FileChannel file = FileChannel.open(DataFile.shared())) {
            assertThat(readOnce(file::read)).isOne();
            assertThatIOException()
                    .isThrownBy(() -> readOnce((into, position) -> file.read(into, position + 4096)))
                    .withMessageContaining("wrong byte");
            assertThatIOException()
                    .isThrownBy(() -> readOnce((into, position) -> file.read(into.limit(100), position)))
                    .withMessageContaining("100 of 4096");
        }
    }

    @Test
    void anUncheckedReadMayHaveAnyBytesButNotFewer() throws IOException {
        assertThat(readOnce((_, _) -> 4096, "unchecked=true")).isOne();
        assertThatIOException()
                .isThrownBy(() -> readOnce((_, _) -> 100, "unchecked=true"))
                .withMessageContaining("100 of 4096");
    }

    @Test
    void theFileHasNoNameToBeLeftBehindUnder() throws IOException {
        assertThat(Files.getAttribute(DataFile.shared(), "unix:nlink")).isEqualTo(0);
    }

    private static long readOnce(RandomReads.Source source) throws IOException {
        return readOnce(source, "payload=4096");
    }

    private static long readOnce(RandomReads.Source source, String settings) throws IOException {
        MemorySegment memory = Arena.ofAuto().allocate(4096);
        RandomReads reads = new RandomReads(source, Settings.of(settings));
        reads.readAndCheck(memory, memory.asByteBuffer(), 1 << 20);
        return reads.completed();
    }
}
