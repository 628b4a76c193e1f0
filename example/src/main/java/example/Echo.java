package example;

import dev.ringpoll.FD;
import dev.ringpoll.IoRuntime;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;

/** Sends a greeting through an echo handler on a virtual thread. */
public final class Echo {
    private Echo() {}

    public static void main(String[] args) throws IOException {
        try (IoRuntime io = IoRuntime.builder().backend("auto").start()) {
            FD listener = io.listen(new InetSocketAddress("127.0.0.1", 0));
            FD client = io.connect(listener.localAddress());
            FD connection = listener.accept();
            io.threadFactory().newThread(() -> echo(connection)).start();

            client.write("hello".getBytes(StandardCharsets.UTF_8));
            client.shutdownOutput();
            byte[] reply = new byte[64];
            for (int count; (count = client.read(reply)) > 0; ) {
                System.out.write(reply, 0, count);
            }
            System.out.println(" from " + io.backendName());
        }
    }

    private static void echo(FD connection) {
        byte[] buffer = new byte[4096];
        try (connection) {
            for (int count; (count = connection.read(buffer)) > 0; ) {
                connection.write(buffer, 0, count);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
