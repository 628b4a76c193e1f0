package dev.ringpoll.conformance.adapters;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import jdk.net.ExtendedSocketOptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(names = {"JDK", "EPOLL", "URING"})
class OptionsTest extends SocketFixture {
    @Test
    void defaults() throws IOException {
        ServerSocket listener = listener();
        Socket client = closing(sockets.createSocket(LOOPBACK, listener.getLocalPort()));

        assertThat(listener.getReuseAddress()).isTrue();
        assertThat(client.getReuseAddress()).isFalse();
        for (Socket socket : List.of(unconnected(), client, closing(listener.accept()))) {
            assertThat(socket.getTcpNoDelay()).isFalse();
            assertThat(socket.getKeepAlive()).isFalse();
            assertThat(socket.getOOBInline()).isFalse();
            assertThat(socket.getSoLinger()).isEqualTo(-1);
            assertThat(socket.getSoTimeout()).isZero();
        }
    }

    @Test
    void optionsSetBeforeConnectingStay() throws IOException {
        Socket socket = unconnected();
        socket.setTcpNoDelay(true);
        socket.setKeepAlive(true);
        socket.setReuseAddress(true);
        socket.setOOBInline(false);
        socket.setSoLinger(true, 7);
        socket.setSoTimeout(1234);
        socket.setSendBufferSize(32 << 10);
        socket.setReceiveBufferSize(48 << 10);
        socket.setTrafficClass(0x10);
        socket.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, 11);
        socket.setOption(ExtendedSocketOptions.TCP_KEEPINTERVAL, 12);
        socket.setOption(ExtendedSocketOptions.TCP_KEEPCOUNT, 13);
        socket.connect(listener().getLocalSocketAddress());

        assertThat(socket.getOption(StandardSocketOptions.TCP_NODELAY)).isTrue();
        assertThat(socket.getKeepAlive()).isTrue();
        assertThat(socket.getReuseAddress()).isTrue();
        assertThat(socket.getSoLinger()).isEqualTo(7);
        assertThat(socket.getSoTimeout()).isEqualTo(1234);
        assertThat(socket.getSendBufferSize()).isEqualTo(32 << 10);
        assertThat(socket.getReceiveBufferSize()).isEqualTo(48 << 10);
        assertThat(socket.getTrafficClass()).isEqualTo(0x10);
        assertThat(socket.getOption(ExtendedSocketOptions.TCP_KEEPIDLE)).isEqualTo(11);
        assertThat(socket.getOption(ExtendedSocketOptions.TCP_KEEPINTERVAL)).isEqualTo(12);
        assertThat(socket.getOption(ExtendedSocketOptions.TCP_KEEPCOUNT)).isEqualTo(13);
        socket.setSoLinger(false, 0);
        assertThat(socket.getSoLinger()).isEqualTo(-1);
    }

    @Test
    void offersTheJdksOptionsButForTheNapiId() throws IOException {
        Set<SocketOption<?>> ofSockets = new HashSet<>(closing(new Socket()).supportedOptions());
        Set<SocketOption<?>> ofListeners =
                new HashSet<>(closing(new ServerSocket()).supportedOptions());
        ofSockets.remove(ExtendedSocketOptions.SO_INCOMING_NAPI_ID);
        ofListeners.remove(ExtendedSocketOptions.SO_INCOMING_NAPI_ID);
        Socket socket = unconnected();
        ServerSocket listener = listener();

        assertThat(socket.supportedOptions()).containsAll(ofSockets);
        assertThat(listener.supportedOptions()).containsAll(ofListeners);
        for (SocketOption<?> option : ofSockets) {
            assertThat(socket.getOption(option)).isInstanceOf(option.type());
        }
        for (SocketOption<?> option : ofListeners) {
            assertThat(listener.getOption(option)).isInstanceOf(option.type());
        }
    }

    @Test
    void refusesForeignOptionsAndBadValues() throws IOException {
        Socket socket = unconnected();

        assertThatThrownBy(() -> socket.setOption(StandardSocketOptions.SO_BROADCAST, true))
                .isExactlyInstanceOf(UnsupportedOperationException.class);
        assertThatThrownBy(() -> listener().getOption(StandardSocketOptions.TCP_NODELAY))
                .isExactlyInstanceOf(UnsupportedOperationException.class);
        assertThatThrownBy(() -> socket.setOption(StandardSocketOptions.SO_RCVBUF, -1))
                .isExactlyInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> socket.setOption(StandardSocketOptions.TCP_NODELAY, null))
                .isExactlyInstanceOf(IllegalArgumentException.class);
    }
}
