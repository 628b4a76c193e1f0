package dev.ringpoll.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringpoll.Counter;
import dev.ringpoll.FD;
import dev.ringpoll.epoll.EpollCounter;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import org.junit.jupiter.api.Test;

class SkippedReadTest {
    /** The kernel reports a hang-up for a socket that is not connected yet. */
    @Test
    void aSocketThatWasPolledBeforeItConnectedStillSkips() throws IOException {
        try (RuntimeFixture fixture = Config.EPOLL_BEST.start(1);
                Socket socket = fixture.io.socketFactory().createSocket()) {
            socket.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            Wait.until("the socket is polled", () -> fixture.count(Counter.EVENTS) > 0);
            FD listener = fixture.listen();
            socket.connect(listener.localAddress());
            FD peer = listener.accept();
            for (int i = 0; i < 2; i++) {
                Task<Integer> read = fixture.call(() -> socket.getInputStream().read(new byte[16]));
                read.blocked();
                peer.write(new byte[1]);
                assertThat(read.get()).isOne();
            }
            assertThat(fixture.count(EpollCounter.SKIPPED_READS)).isPositive();
        }
    }
}
