package dev.ringpoll.agent.behaviour;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(OnVirtualThread.class)
class BufferTest {
    private static final byte[] TEXT = "0123456789".getBytes(UTF_8);

    @Test
    void everyKindOfBufferIsSentFromItsPositionToItsLimit(@TempDir Path folder) throws Exception {
        try (Connection connection = Connection.open(true);
                Arena confined = Arena.ofConfined();
                Arena shared = Arena.ofShared();
                FileChannel file = FileChannel.open(Files.write(folder.resolve("text"), TEXT))) {
            for (ByteBuffer buffer : List.of(
                    ByteBuffer.wrap(TEXT),
                    ByteBuffer.wrap(TEXT).asReadOnlyBuffer(),
                    ByteBuffer.allocate(30).slice(7, 10).put(TEXT),
                    ByteBuffer.allocateDirect(10).put(TEXT),
                    confined.allocate(10).asByteBuffer().put(TEXT),
                    shared.allocate(10).asByteBuffer().put(TEXT),
                    file.map(FileChannel.MapMode.READ_ONLY, 0, 10))) {
                assertThat(connection.near().getChannel().write(buffer.limit(6).position(2)))
                        .isEqualTo(4);
                assertThat(buffer.position()).isEqualTo(6);
                assertThat(connection.near().getChannel().write(buffer)).isZero();
                assertThat(connection.far().getInputStream().readNBytes(4)).isEqualTo("2345".getBytes(UTF_8));
            }
        }
    }

    @Test
    void everyKindOfBufferIsFilledFromItsPositionToItsLimit(@TempDir Path folder) throws Exception {
        try (Connection connection = Connection.open(true);
                Arena confined = Arena.ofConfined();
                Arena shared = Arena.ofShared();
                FileChannel file = FileChannel.open(folder.resolve("empty"), CREATE, READ, WRITE)) {
            SocketChannel channel = connection.near().getChannel();
            for (ByteBuffer buffer : List.of(
                    ByteBuffer.allocate(30).slice(7, 10),
                    ByteBuffer.allocateDirect(10),
                    confined.allocate(10).asByteBuffer(),
                    shared.allocate(10).asByteBuffer(),
                    file.map(FileChannel.MapMode.READ_WRITE, 0, 10))) {
                connection.send("abcdef");
                assertThat(channel.read(buffer.limit(6).position(2))).isEqualTo(4);
                assertThat(channel.read(buffer)).isZero();
                assertThat(UTF_8.decode(buffer.clear()).toString()).isEqualTo("\0\0abcd\0\0\0\0");
                assertThatThrownBy(() -> channel.read(buffer.clear().asReadOnlyBuffer()))
                        .isInstanceOf(IllegalArgumentException.class);
                assertThat(connection.receive()).isEqualTo("ef");
            }
        }
    }

    @Test
    @SuppressWarnings("MustBeClosedChecker") // Each arena is closed before its memory is used.
    void memoryThatMayNotBeUsedIsRefused() throws Exception {
        try (Connection connection = Connection.open(true)) {
            SocketChannel channel = connection.near().getChannel();
            for (Arena arena : List.of(Arena.ofConfined(), Arena.ofShared())) {
                ByteBuffer freed = arena.allocate(10).asByteBuffer();
                arena.close();
                assertThatThrownBy(() -> channel.write(freed)).isInstanceOf(IllegalStateException.class);
                connection.send("kept");
                assertThatThrownBy(() -> channel.read(freed)).isInstanceOf(IllegalStateException.class);
                assertThat(connection.receive()).isEqualTo("kept");
            }
            try (Arena arena = Arena.ofConfined()) {
                ByteBuffer foreign = arena.allocate(10).asByteBuffer();
                assertThatThrownBy(Task.start(() -> channel.write(foreign))::get)
                        .isInstanceOf(WrongThreadException.class);
            }
            assertThat(channel.write(ByteBuffer.wrap(TEXT))).isEqualTo(10);
        }
    }

    /** There are enough threads for the agent to group their writes, and so to park them. */
    @Test
    void aNonBlockingWriteLeavesAThreadsPermit() throws Exception {
        List<Task<Void>> writers = Stream.generate(() -> Task.start(BufferTest::writeWithAPermit))
                .limit(32)
                .toList();
        for (Task<Void> writer : writers) {
            writer.get();
        }
    }

    private static Void writeWithAPermit() throws Exception {
        Duration patience = Duration.ofSeconds(20);
        try (Connection connection = Connection.open(true)) {
            SocketChannel channel = connection.near().getChannel();
            channel.configureBlocking(false);
            for (int i = 0; i < 1500; i++) {
                connection.send("x");
                LockSupport.unpark(Thread.currentThread());
                channel.write(ByteBuffer.allocate(1));
                channel.read(ByteBuffer.allocate(64));
                long start = System.nanoTime();
                LockSupport.parkNanos(patience.toNanos());
                assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(patience);
                assertThat(connection.far().getInputStream().read()).isZero();
                Thread.yield();
            }
        }
        return null;
    }
}
