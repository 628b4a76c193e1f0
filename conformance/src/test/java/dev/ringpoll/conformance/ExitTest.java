package dev.ringpoll.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringpoll.IoRuntime;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A JVM that exits in good order, with a socket left open, delivers what was written behind. */
class ExitTest {
    private static final int MESSAGE_BYTES = 100;

    enum Exit {
        MAIN_RETURNS,
        WRITER_CALLS_EXIT,
        ANOTHER_HOOK_WRITES
    }

    static Stream<Arguments> exits() {
        return Config.defaults().stream()
                .flatMap(config -> Stream.of(Exit.values()).map(exit -> Arguments.of(config, exit)));
    }

    @ParameterizedTest(allowZeroInvocations = true)
    @MethodSource("exits")
    void theLastMessageArrives(Config config, Exit exit) throws Exception {
        config.assumeAvailable();
        try (ServerSocketChannel listener = ServerSocketChannel.open().bind(RuntimeFixture.ANY_PORT)) {
            String port = "" + listener.socket().getLocalPort();
            assertThat(ChildJvm.of(ExitTest.class, config.name(), exit.name(), port)
                            .succeeds())
                    .isEmpty();
            try (SocketChannel peer = listener.accept()) {
                assertThat(Bytes.drain(peer, 0)).isEqualTo(MESSAGE_BYTES);
            }
        }
    }

    public static void main(String[] arguments) throws Exception {
        IoRuntime io = Config.valueOf(arguments[0])
                .builder()
                .processors(1)
                .writeBehind(true)
                .start();
        Socket socket = io.socketFactory().createSocket();
        socket.connect(new InetSocketAddress(RuntimeFixture.ANY_PORT.getAddress(), Integer.parseInt(arguments[2])));
        OutputStream out = socket.getOutputStream();
        byte[] message = Bytes.at(0, MESSAGE_BYTES);
        CountDownLatch written = new CountDownLatch(1);
        Exit exit = Exit.valueOf(arguments[1]);
        Task.Action writer = () -> {
            // A new turn, so that the thread still has its processor after loading classes.
            Thread.yield();
            out.write(message);
            out.flush();
            if (exit == Exit.WRITER_CALLS_EXIT) {
                System.exit(0);
            }
            written.countDown();
            // Keeps the pass from ending, so that the bytes are still there when the exit begins.
            while (!socket.isClosed()) {
                Thread.onSpinWait();
            }
        };
        if (exit == Exit.ANOTHER_HOOK_WRITES) {
            Runtime.getRuntime()
                    .addShutdownHook(new Thread(() -> Task.outside(() -> {
                                // Late enough that the runtime's own hook has found nothing to send.
                                Thread.sleep(100);
                                Task.run(io.threadFactory(), writer);
                                written.await();
                            })
                            .get()));
        } else {
            Task.run(io.threadFactory(), writer);
            written.await();
        }
    }
}
