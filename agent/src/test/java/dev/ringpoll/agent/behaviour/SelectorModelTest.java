package dev.ringpoll.agent.behaviour;

import static java.nio.channels.SelectionKey.OP_READ;
import static java.nio.channels.SelectionKey.OP_WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Two selectors have the same channels and interests while random calls are made on them. Only platform threads select
 * on one, so it stays the JDK's, and the other must report the same. Pipes and Unix sockets deliver before a write returns, so
 * nothing changes between the two selects.
 */
@ExtendWith(OnVirtualThread.class)
class SelectorModelTest {
    private static final int PAIRS = 4;

    @TempDir
    Path folder;

    private final List<SelectableChannel> channels = new ArrayList<>();
    private int reported;

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6})
    void reportsWhatTheJdksSelectorDoes(int seed) throws Exception {
        Random random = new Random(seed);
        try (Selector tested = Selector.open();
                Selector reference = Selector.open();
                ExecutorService platform = Executors.newSingleThreadExecutor();
                ServerSocketChannel listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX)
                        .bind(UnixDomainSocketAddress.of(folder.resolve("s")))) {
            for (int step = 0; step < 4000; step++) {
                if (channels.stream().filter(SelectableChannel::isOpen).count() < 2 * PAIRS) {
                    addPair(random, listener);
                }
                List<SelectableChannel> open =
                        channels.stream().filter(SelectableChannel::isOpen).toList();
                act(random, open.get(random.nextInt(open.size())), List.of(tested, reference));
                if (random.nextInt(3) == 0) {
                    // A select closes the channels whose keys it drops, which changes what their peers report.
                    if (tested.keys().stream().anyMatch(key -> !key.isValid())) {
                        tested.selectNow(_ -> {});
                        platform.submit(() -> reference.selectNow(_ -> {})).get();
                    }
                    Map<Integer, Integer> expected =
                            platform.submit(() -> select(reference, false)).get();
                    boolean waits = !expected.isEmpty() && random.nextBoolean();
                    boolean changesHands = seed % 2 == 0 && step > 3000 && random.nextBoolean();
                    Map<Integer, Integer> got = changesHands
                            ? platform.submit(() -> select(tested, waits)).get()
                            : select(tested, waits);
                    assertThat(got).as("step %d", step).isEqualTo(expected);
                    reported += got.size();
                }
            }
        } finally {
            for (SelectableChannel channel : channels) {
                channel.close();
            }
        }
        assertThat(reported).isGreaterThan(1000);
    }

    private void addPair(Random random, ServerSocketChannel listener) throws IOException {
        if (random.nextInt(3) == 0) {
            Pipe pipe = Pipe.open();
            channels.add(pipe.source().configureBlocking(false));
            channels.add(pipe.sink().configureBlocking(false));
        } else {
            channels.add(SocketChannel.open(listener.getLocalAddress()).configureBlocking(false));
            channels.add(listener.accept().configureBlocking(false));
        }
    }

    private void act(Random random, SelectableChannel channel, List<Selector> selectors) throws IOException {
        int choice = random.nextInt(100);
        int interest = random.nextInt() & channel.validOps() & (OP_READ | OP_WRITE);
        if (choice < 37) {
            for (Selector selector : selectors) {
                SelectionKey key = channel.keyFor(selector);
                if (key == null || key.isValid()) {
                    key = channel.register(selector, interest, channels.indexOf(channel));
                }
                if (choice < 3) {
                    key.cancel();
                }
            }
        } else if (choice < 39) {
            channel.close();
        } else if (choice < 42) {
            selectors.forEach(Selector::wakeup);
        } else {
            transfer(random, channel);
        }
    }

    private static void transfer(Random random, SelectableChannel channel) {
        ByteBuffer bytes = ByteBuffer.allocate(1 << random.nextInt(20));
        try {
            if (random.nextBoolean() && channel instanceof ReadableByteChannel source) {
                source.read(bytes);
            } else if (channel instanceof WritableByteChannel sink) {
                sink.write(bytes);
            }
        } catch (IOException _) {
            // The peer has closed, which both selectors must report alike.
        }
    }

    private static Map<Integer, Integer> select(Selector selector, boolean waits) throws IOException {
        Map<Integer, Integer> ready = new TreeMap<>();
        Consumer<SelectionKey> note = key -> ready.put((Integer) key.attachment(), key.readyOps());
        int count = waits ? selector.select(note) : selector.selectNow(note);
        assertThat(ready).hasSize(count);
        return ready;
    }
}
