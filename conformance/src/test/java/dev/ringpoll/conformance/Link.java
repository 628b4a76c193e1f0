package dev.ringpoll.conformance;

import static java.net.StandardSocketOptions.SO_LINGER;
import static java.net.StandardSocketOptions.SO_RCVBUF;
import static java.net.StandardSocketOptions.SO_SNDBUF;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ringpoll.FD;
import java.io.IOException;
import java.nio.channels.SocketChannel;

/** An FD and the JDK socket at its other end. */
record Link(FD fd, SocketChannel peer) {
    /** More than a narrowed link holds. */
    static final int TOO_MUCH = 1 << 20;

    /** Makes a write of {@link #TOO_MUCH} block. */
    Link narrow() throws IOException {
        fd.setOption(SO_SNDBUF, 64 * 1024);
        peer.setOption(SO_RCVBUF, 128 * 1024);
        return this;
    }

    void reset() throws IOException {
        peer.setOption(SO_LINGER, 0);
        peer.close();
    }

    /** Proves that both directions work, with nothing left over from before. */
    void exchange() throws IOException {
        Bytes.send(peer, 7, 16);
        Bytes.expect(fd, 7, 16);
        Bytes.send(fd, 99, 16);
        Bytes.expect(peer, 99, 16);
    }

    /** A round trip from the peer's side, for an FD that is echoing. */
    void ping(long position) throws IOException {
        Bytes.send(peer, position, 32);
        Bytes.expect(peer, position, 32);
    }

    /** The peer of a closed FD sees an end of stream or a reset, after whatever was sent. */
    static void expectEnd(SocketChannel peer) {
        Throwable end = Task.outside(() -> Bytes.drain(peer, 0)).failure();
        if (end != null) {
            assertThat(end).isInstanceOf(IOException.class).hasMessageContaining("reset");
        }
    }
}
