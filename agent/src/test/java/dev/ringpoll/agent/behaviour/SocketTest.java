package dev.ringpoll.agent.behaviour;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.ClosedByInterruptException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Blocking sockets, mostly after a short read. */
@ExtendWith(OnVirtualThread.class)
class SocketTest {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aReadWaitsForBytesAndThenForTheEnd(boolean channels) throws Exception {
        try (Connection connection = Connection.drained(channels)) {
            Task<String> read = Task.parked(connection::receive);
            connection.send("late");
            assertThat(read.get()).isEqualTo("late");
            connection.send("last");
            connection.far().close();
            assertThat(connection.receive()).isEqualTo("last");
            assertThat(connection.receive()).isNull();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aTimeoutIsNeverEarlyAndLeavesTheSocketUsable(boolean channels) throws Exception {
        try (Connection connection = Connection.drained(channels)) {
            connection.near().setSoTimeout(60_000);
            Task<String> first = Task.parked(connection::receive);
            connection.send("a");
            assertThat(first.get()).isEqualTo("a");
            connection.near().setSoTimeout(50);
            long start = System.nanoTime();
            assertThatThrownBy(connection::receive)
                    .isInstanceOf(SocketTimeoutException.class)
                    .hasMessage("Read timed out");
            assertThat(Duration.ofNanos(System.nanoTime() - start))
                    .isBetween(Duration.ofMillis(50), Duration.ofSeconds(30));
            connection.near().setSoTimeout(0);
            Task<String> last = Task.parked(connection::receive);
            Thread.sleep(60);
            connection.send("b");
            assertThat(last.get()).isEqualTo("b");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void bytesThatAreThereBeatTheShortestTimeout(boolean channels) throws Exception {
        try (Connection connection = Connection.drained(channels)) {
            connection.near().setSoTimeout(1);
            for (int i = 0; i < 200; i++) {
                connection.send("y");
                while (connection.near().getInputStream().available() == 0) {
                    Thread.onSpinWait();
                }
                assertThat(connection.receive()).isEqualTo("y");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void nothingIsReadAhead(boolean channels) throws Exception {
        try (Connection connection = Connection.drained(channels)) {
            connection.send("abcdef");
            InputStream in = connection.near().getInputStream();
            assertThat(in.readNBytes(2)).isEqualTo("ab".getBytes(UTF_8));
            assertThat(in.available()).isEqualTo(4);
            assertThat(Task.start(Thread.ofPlatform(), connection::receive).get())
                    .isEqualTo("cdef");
            connection.send("g");
            assertThat(connection.receive()).isEqualTo("g");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCloseEndsARead(boolean channels) throws Exception {
        try (Connection connection = Connection.drained(channels)) {
            Task<String> read = Task.parked(connection::receive);
            connection.near().close();
            assertThatThrownBy(read::get).isInstanceOfAny(SocketException.class, AsynchronousCloseException.class);
            assertThat(connection.far().getInputStream().read()).isEqualTo(-1);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCloseEndsAWrite(boolean channels) throws Exception {
        try (Connection connection = Connection.drained(channels)) {
            Task<Void> write = Task.parked(() -> {
                while (true) {
                    connection.near().getOutputStream().write(new byte[1 << 20]);
                }
            });
            connection.near().close();
            assertThatThrownBy(write::get).isInstanceOf(IOException.class);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anInterruptEndsAReadAndClosesTheSocket(boolean channels) throws Exception {
        try (Connection connection = Connection.drained(channels)) {
            Task<Boolean> read = Task.parked(() -> {
                assertThatThrownBy(connection::receive)
                        .isInstanceOf(channels ? ClosedByInterruptException.class : SocketException.class);
                return Thread.interrupted();
            });
            read.thread().interrupt();
            assertThat(read.get()).isTrue();
            assertThat(connection.near().isClosed()).isTrue();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anInterruptBeatsBytesThatComeAfterIt(boolean channels) throws Exception {
        for (int i = 0; i < 30; i++) {
            try (Connection connection = Connection.drained(channels)) {
                Task<String> read = Task.parked(connection::receive);
                read.thread().interrupt();
                connection.send("late");
                assertThatThrownBy(read::get).isInstanceOf(IOException.class);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aThreadsStateShowsWhetherItsReadHasATimeout(boolean channels) throws Exception {
        try (Connection connection = Connection.drained(channels)) {
            for (int timeout : new int[] {60_000, 0}) {
                connection.near().setSoTimeout(timeout);
                Task<String> read = Task.parked(connection::receive);
                await().pollInSameThread()
                        .until(
                                read.thread()::getState,
                                (timeout > 0 ? Thread.State.TIMED_WAITING : Thread.State.WAITING)::equals);
                connection.send("x");
                read.get();
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCloseWorksNearTheEndOfTheStack(boolean channels) throws Exception {
        Connection.drained(channels).close();
        try (Connection connection = Connection.drained(channels)) {
            closeAfterOverflow(connection.near(), new AtomicInteger(200));
            connection.far().setSoTimeout(10_000);
            assertThat(connection.far().getInputStream().read()).isEqualTo(-1);
        }
    }

    @SuppressWarnings("InfiniteRecursion")
    private static void closeAfterOverflow(Socket socket, AtomicInteger framesToUnwind) throws IOException {
        try {
            closeAfterOverflow(socket, framesToUnwind);
        } catch (StackOverflowError e) {
            if (framesToUnwind.decrementAndGet() > 0) {
                throw e;
            }
            socket.close();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anUnparkDoesNotEndARead(boolean channels) throws Exception {
        try (Connection connection = Connection.drained(channels)) {
            Task<String> read = Task.parked(connection::receive);
            LockSupport.unpark(read.thread());
            Thread.sleep(10);
            connection.send("real");
            assertThat(read.get()).isEqualTo("real");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void shuttingInputEndsARead(boolean channels) throws Exception {
        try (Connection connection = Connection.drained(channels)) {
            Task<String> read = Task.parked(connection::receive);
            connection.near().shutdownInput();
            assertThat(read.get()).isNull();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aResetFailsReadsAndWritesInTheJdksWords(boolean channels) throws Exception {
        try (Connection connection = Connection.drained(channels)) {
            Task<String> read = Task.parked(connection::receive);
            connection.reset();
            assertThatThrownBy(read::get)
                    .isExactlyInstanceOf(SocketException.class)
                    .hasMessage("Connection reset");
            assertThatThrownBy(() -> connection.near().getOutputStream().write(1))
                    .isExactlyInstanceOf(channels ? IOException.class : SocketException.class)
                    .hasMessage("Broken pipe");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aReadThatStopsAtUrgentDataDoesNotHideTheRest(boolean channels) throws Exception {
        try (Connection connection = Connection.drained(channels)) {
            connection.send("before");
            connection.far().sendUrgentData('!');
            connection.send("after");
            StringBuilder got = new StringBuilder();
            while (got.length() < "beforeafter".length()) {
                got.append(connection.receive());
            }
            assertThat(got).hasToString("beforeafter");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void largeTransfersInBothDirectionsAtOnceKeepEveryByte(boolean channels) throws Exception {
        try (Connection connection = Connection.open(channels)) {
            byte[] bytes = new byte[16 << 20];
            new Random(1).nextBytes(bytes);
            Task<Long> echo = Task.start(() -> connection
                    .far()
                    .getInputStream()
                    .transferTo(connection.far().getOutputStream()));
            Task<byte[]> read =
                    Task.start(() -> connection.near().getInputStream().readNBytes(bytes.length));
            connection.near().getOutputStream().write(bytes);
            connection.near().shutdownOutput();
            assertThat(Arrays.equals(read.get(), bytes)).isTrue();
            assertThat(echo.get()).isEqualTo(bytes.length);
        }
    }

    @Test
    void anInterruptedThreadStillGetsBytesThatAreThere() throws Exception {
        try (Connection connection = Connection.drained(false)) {
            connection.send("here");
            while (connection.near().getInputStream().available() == 0) {
                Thread.onSpinWait();
            }
            Thread.currentThread().interrupt();
            connection.near().getOutputStream().write(1);
            assertThat(connection.receive()).isEqualTo("here");
            assertThat(Thread.interrupted()).isTrue();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCloseThatRacesWithAReadIsNeverMissed(boolean channels) throws Exception {
        Random random = new Random(2);
        for (int i = 0; i < 300; i++) {
            try (Connection connection =
                    random.nextBoolean() ? Connection.drained(channels) : Connection.open(channels)) {
                int spins = random.nextInt(1 << random.nextInt(16));
                Task<Void> close = Task.start(Thread.ofPlatform(), () -> {
                    for (int spin = 0; spin < spins; spin++) {
                        Thread.onSpinWait();
                    }
                    connection.near().close();
                    return null;
                });
                assertThatThrownBy(connection::receive).isInstanceOf(IOException.class);
                close.get();
            }
        }
    }

    @Test
    void anAcceptTimesOutWaitsAndIsEndedByAClose() throws Exception {
        ServerSocket listener = new ServerSocket(0, 5, InetAddress.getLoopbackAddress());
        listener.setSoTimeout(20);
        assertThatThrownBy(listener::accept).isInstanceOf(SocketTimeoutException.class);
        listener.setSoTimeout(0);
        Task<Socket> accept = Task.parked(listener::accept);
        try (Socket client = new Socket(listener.getInetAddress(), listener.getLocalPort());
                Socket accepted = accept.get()) {
            assertThat(accepted.getPort()).isEqualTo(client.getLocalPort());
        }
        Task<Socket> closed = Task.parked(listener::accept);
        listener.close();
        assertThatThrownBy(closed::get).isInstanceOf(SocketException.class).hasMessage("Socket closed");
    }

    @Test
    void aConnectionIsRefused() throws Exception {
        try (Socket bound = new Socket();
                Socket client = new Socket()) {
            bound.bind(Connection.ANY_PORT);
            assertThatThrownBy(() -> client.connect(bound.getLocalSocketAddress(), 30_000))
                    .isInstanceOf(ConnectException.class);
        }
    }
}
