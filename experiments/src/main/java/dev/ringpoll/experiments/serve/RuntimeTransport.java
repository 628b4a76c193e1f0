package dev.ringpoll.experiments.serve;

import dev.ringpoll.FD;
import dev.ringpoll.IoRuntime;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.pool.Lease;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** ringpoll's descriptors on ringpoll's scheduler. */
record RuntimeTransport(IoRuntime io, FD listener, InetSocketAddress address) implements RuntimeBacked {
    static Transport listen(Settings settings, InetSocketAddress address) throws IOException {
        IoRuntime io = Runtimes.start(settings);
        try {
            FD listener = io.listen(address, Server.BACKLOG);
            return new RuntimeTransport(io, listener, (InetSocketAddress) listener.localAddress());
        } catch (IOException | RuntimeException e) {
            io.close();
            throw e;
        }
    }

    @Override
    public Connection accept() throws IOException {
        return new Accepted(listener.accept());
    }

    private record Accepted(FD fd) implements Connection {
        @Override
        public int read(byte[] buffer, int offset, int length) throws IOException {
            return fd.read(buffer, offset, length);
        }

        @Override
        public int read(ByteBuffer buffer) throws IOException {
            return fd.read(buffer);
        }

        @Override
        public void write(byte[] buffer, int offset, int length) throws IOException {
            fd.write(buffer, offset, length);
        }

        @Override
        public void write(ByteBuffer buffer) throws IOException {
            fd.write(buffer);
        }

        @Override
        public void write(Lease lease) throws IOException {
            fd.write(lease);
        }

        @Override
        public @Nullable Lease readLease() throws IOException {
            return fd.readLease();
        }

        @Override
        public void limitNextRead(int millis) throws IOException {
            fd.setReadDeadline(Instant.now().plusMillis(millis));
        }

        @Override
        public void shutdownOutput() throws IOException {
            fd.shutdownOutput();
        }

        @Override
        public void close() throws IOException {
            fd.close();
        }
    }
}
