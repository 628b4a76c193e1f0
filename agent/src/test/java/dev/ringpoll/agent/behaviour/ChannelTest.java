package dev.ringpoll.agent.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.DatagramPacket;
import java.net.SocketTimeoutException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.DatagramChannel;
import java.nio.channels.FileChannel;
import java.nio.channels.Pipe;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Random;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** What only channels can do. */
@ExtendWith(OnVirtualThread.class)
class ChannelTest {
    @TempDir
    Path folder;

    @Test
    void readsThatNeedNotWaitDoNot() throws Exception {
        try (Connection connection = Connection.drained(true)) {
            SocketChannel near = connection.near().getChannel();
            assertThat(near.read(ByteBuffer.allocate(0))).isZero();
            assertThatThrownBy(() -> near.read(ByteBuffer.allocate(1).asReadOnlyBuffer()))
                    .isInstanceOf(IllegalArgumentException.class);
            near.configureBlocking(false);
            assertThat(near.read(ByteBuffer.allocate(10))).isZero();
            connection.send("now");
            while (near.read(ByteBuffer.allocate(10)) == 0) {
                Thread.onSpinWait();
            }
            assertThat(near.read(ByteBuffer.allocate(10))).isZero();
        }
    }

    @Test
    void whatAScatteringReadLeavesIsFoundByTheNextRead() throws Exception {
        try (Connection connection = Connection.drained(true)) {
            SocketChannel near = connection.near().getChannel();
            Task<Long> scatter =
                    Task.parked(() -> near.read(new ByteBuffer[] {ByteBuffer.allocate(1), ByteBuffer.allocate(1)}));
            connection.send("abcd");
            assertThat(scatter.get()).isEqualTo(2);
            assertThat(near.read(ByteBuffer.allocate(10))).isEqualTo(2);
        }
    }

    @Test
    void filesAreTransferredToAndFromSockets() throws Exception {
        byte[] bytes = new byte[8 << 20];
        new Random(3).nextBytes(bytes);
        Path copy = folder.resolve("copy");
        try (Connection connection = Connection.drained(true);
                FileChannel from = FileChannel.open(Files.write(folder.resolve("original"), bytes));
                FileChannel to = FileChannel.open(copy, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            Task<Void> send = Task.start(() -> {
                for (long sent = 0; sent < bytes.length; ) {
                    sent += from.transferTo(sent, bytes.length, connection.far().getChannel());
                }
                return null;
            });
            for (long got = 0; got < bytes.length; ) {
                got += to.transferFrom(connection.near().getChannel(), got, bytes.length - got);
            }
            to.force(true);
            send.get();
        }
        assertThat(Files.mismatch(copy, folder.resolve("original"))).isEqualTo(-1);
    }

    @Test
    void aPipeWaitsInBothDirections() throws Exception {
        Pipe pipe = Pipe.open();
        assertBothEndsWait(pipe.source(), pipe.sink());
    }

    @Test
    void aUnixSocketWaitsInBothDirections() throws Exception {
        try (ServerSocketChannel listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX)
                .bind(UnixDomainSocketAddress.of(folder.resolve("s")))) {
            assertBothEndsWait(SocketChannel.open(listener.getLocalAddress()), listener.accept());
        }
    }

    @Test
    void datagramsThatCameTogetherAreEachReceived() throws Exception {
        try (DatagramChannel sender = DatagramChannel.open().bind(Connection.ANY_PORT)) {
            DatagramChannel receiver =
                    DatagramChannel.open().bind(Connection.ANY_PORT).connect(sender.getLocalAddress());
            Callable<Integer> receive = () -> receiver.read(ByteBuffer.allocate(100));
            Task<Integer> first = Task.parked(receive);
            sender.send(ByteBuffer.allocate(1), receiver.getLocalAddress());
            sender.send(ByteBuffer.allocate(2), receiver.getLocalAddress());
            assertThat(first.get()).isEqualTo(1);
            assertThat(receive.call()).isEqualTo(2);

            receiver.disconnect().socket().setSoTimeout(20);
            assertThatThrownBy(() -> receiver.socket().receive(new DatagramPacket(new byte[9], 9)))
                    .isInstanceOf(SocketTimeoutException.class);
            Task<?> closed = Task.parked(() -> receiver.receive(ByteBuffer.allocate(9)));
            receiver.close();
            assertThatThrownBy(closed::get).isInstanceOf(AsynchronousCloseException.class);
        }
    }

    private static void assertBothEndsWait(ReadableByteChannel source, WritableByteChannel sink) throws Exception {
        try (source;
                sink) {
            Task<Integer> read = Task.parked(() -> source.read(ByteBuffer.allocate(10)));
            sink.write(ByteBuffer.allocate(3));
            assertThat(read.get()).isEqualTo(3);
            Task<Void> write = Task.parked(() -> {
                for (ByteBuffer bytes = ByteBuffer.allocate(4 << 20); bytes.hasRemaining(); ) {
                    sink.write(bytes);
                }
                sink.close();
                return null;
            });
            ByteBuffer all = ByteBuffer.allocate(5 << 20);
            while (source.read(all) >= 0) {
                assertThat(all.hasRemaining()).isTrue();
            }
            write.get();
            assertThat(all.position()).isEqualTo(4 << 20);
        }
    }
}
