package dev.ringpoll.agent.behaviour;

import static java.nio.channels.SelectionKey.OP_ACCEPT;
import static java.nio.channels.SelectionKey.OP_CONNECT;
import static java.nio.channels.SelectionKey.OP_READ;
import static java.nio.channels.SelectionKey.OP_WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How a select waits and ends. {@link SelectorModelTest} checks what it reports. */
@ExtendWith(OnVirtualThread.class)
class SelectorTest {
    private final Selector selector = Selector.open();

    SelectorTest() throws IOException {}

    @AfterEach
    void close() throws IOException {
        selector.close();
    }

    @Test
    void aSelectWaitsForAnEvent() throws Exception {
        try (Connection connection = Connection.open(true)) {
            SelectionKey key =
                    connection.near().getChannel().configureBlocking(false).register(selector, OP_READ);
            for (int i = 0; i < 3; i++) {
                Task<Integer> select = Task.parked(selector::select);
                connection.send("x");
                assertThat(select.get()).isEqualTo(1);
                assertThat(selector.selectedKeys().remove(key)).isTrue();
                connection.near().getChannel().read(ByteBuffer.allocate(9));
            }
        }
    }

    @Test
    void aTimeoutIsNeverEarlyEvenBesideEventsOfNoInterest() throws Exception {
        try (Connection connection = Connection.open(true)) {
            SelectionKey key =
                    connection.near().getChannel().configureBlocking(false).register(selector, OP_READ);
            assertThat(selector.selectNow()).isZero();
            key.interestOps(0);
            long start = System.nanoTime();
            Task<Integer> select = Task.start(() -> selector.select(100));
            connection.send("x");
            assertThat(select.get()).isZero();
            assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(Duration.ofMillis(100));
        }
    }

    /** Under the agent, a selector changes hands with the kind of thread that selects. */
    @ParameterizedTest
    @CsvSource({"true,true", "true,false", "false,true", "false,false"})
    void aWakeUpEndsExactlyOneSelect(boolean virtualBefore, boolean virtualAfter) throws Exception {
        assertThat(Task.start(threads(virtualBefore), selector::selectNow).get())
                .isZero();
        selector.wakeup().wakeup();
        assertThat(Task.start(threads(virtualAfter), selector::select).get()).isZero();
        Task<Integer> next = Task.start(threads(virtualAfter), selector::select);
        assertThat(next.thread().join(Duration.ofMillis(30))).isFalse();
        selector.wakeup();
        assertThat(next.get()).isZero();
    }

    @Test
    void noWakeUpIsLostWhileThreadsOfBothKindsTakeTurns() throws Exception {
        Random random = new Random(4);
        for (int i = 0; i < 500; i++) {
            Task<Integer> select = Task.start(threads(random.nextBoolean()), selector::select);
            Task.start(threads(random.nextBoolean()), selector::wakeup).get();
            assertThat(select.get()).isZero();
        }
    }

    @Test
    void anInterruptEndsASelectAndStays() throws Exception {
        Task<Boolean> select =
                Task.parked(() -> selector.select() + selector.select(60_000) == 0 && Thread.interrupted());
        select.thread().interrupt();
        assertThat(select.get()).isTrue();
    }

    @Test
    void aCloseEndsASelect() throws Exception {
        Task<Integer> select = Task.parked(selector::select);
        selector.close();
        assertThat(select.get()).isZero();
        assertThatThrownBy(selector::selectNow).isInstanceOf(ClosedSelectorException.class);
    }

    @Test
    void acceptAndConnectAreReportedUntilTheyAreMade() throws Exception {
        try (ServerSocketChannel listener = ServerSocketChannel.open().bind(Connection.ANY_PORT);
                SocketChannel client = SocketChannel.open()) {
            SelectionKey accept = listener.configureBlocking(false).register(selector, OP_ACCEPT);
            assertThat(selector.selectNow()).isZero();
            client.configureBlocking(false).register(selector, OP_CONNECT);
            client.connect(listener.getLocalAddress());
            while (!accept.isAcceptable() || !client.finishConnect()) {
                selector.select();
            }
            client.keyFor(selector).interestOps(OP_READ);
            assertThat(selector.selectNow(key -> assertThat(key).isSameAs(accept)))
                    .isEqualTo(1);
            try (SocketChannel accepted = listener.accept()) {
                assertThat(selector.selectNow(_ -> {})).isZero();
            }
        }
    }

    @Test
    void everyKeyGetsItsTurnWhenMoreAreReadyThanOneSelectReports() throws Exception {
        List<DatagramChannel> channels = new ArrayList<>();
        try {
            for (int i = 0; i < 1100; i++) {
                channels.add(DatagramChannel.open());
                channels.getLast().configureBlocking(false).register(selector, OP_WRITE);
            }
            for (int round = 0; round < 3; round++) {
                Set<SelectionKey> seen = new HashSet<>();
                for (int i = 0; i < 3; i++) {
                    selector.select(seen::add);
                }
                assertThat(seen).hasSize(channels.size());
            }
        } finally {
            for (DatagramChannel channel : channels) {
                channel.close();
            }
        }
    }

    private static Thread.Builder threads(boolean virtual) {
        return virtual ? Thread.ofVirtual() : Thread.ofPlatform();
    }
}
