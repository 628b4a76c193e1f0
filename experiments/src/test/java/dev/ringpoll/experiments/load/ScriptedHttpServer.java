package dev.ringpoll.experiments.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;

/** Sends, for the request with each number, what a script says. {@link #CLOSE} at the end of that closes the connection. */
public final class ScriptedHttpServer implements AutoCloseable {
    static final String CLOSE = "\0";
    static final String OK = "HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nhello";
    static final String ERROR = "HTTP/1.1 500 Oops\r\nContent-Length: 4\r\n\r\noops";
    static final String CUT = "HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nhe" + CLOSE;

    final ServerSocket listener;
    final AtomicInteger requests = new AtomicInteger();
    final Queue<Socket> accepted = new ConcurrentLinkedQueue<>();
    volatile String lastRequest = "";

    ScriptedHttpServer(int port, IntFunction<String> script) throws IOException {
        listener = new ServerSocket(port, 1024, InetAddress.getLoopbackAddress());
        Thread.startVirtualThread(() -> {
            try {
                while (true) {
                    Socket socket = listener.accept();
                    accepted.add(socket);
                    Thread.startVirtualThread(() -> serve(socket, script));
                }
            } catch (IOException _) {
                // The test has ended.
            }
        });
    }

    /** The arguments are the port, how it fails, and at every how many requests. */
    public static void main(String[] arguments) throws Exception {
        int period = Integer.parseInt(arguments[2]);
        List.of("A banner", "of", "more", "than", "four lines").forEach(System.out::println);
        var _ = new ScriptedHttpServer(
                Integer.parseInt(arguments[0]),
                number -> number % period != 0
                        ? OK
                        : switch (arguments[1]) {
                            case "500" -> ERROR;
                            case "cut" -> CUT;
                            default -> {
                                System.out.println("out of luck");
                                Runtime.getRuntime().halt(9);
                                yield OK;
                            }
                        });
        Thread.sleep(Long.MAX_VALUE);
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }

    private void serve(Socket socket, IntFunction<String> script) {
        try (socket) {
            InputStream in = socket.getInputStream();
            byte[] buffer = new byte[4096];
            // On loopback a small request arrives in one piece.
            for (int length = in.read(buffer); length > 0; length = in.read(buffer)) {
                lastRequest = new String(buffer, 0, length, UTF_8);
                String reply = script.apply(requests.incrementAndGet());
                socket.getOutputStream().write(reply.replace(CLOSE, "").getBytes(UTF_8));
                if (reply.endsWith(CLOSE)) {
                    return;
                }
            }
        } catch (IOException _) {
            // The generator has left.
        }
    }
}
