package dev.ringpoll.experiments.serve;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ringpoll.experiments.host.Kernel;
import dev.ringpoll.experiments.model.Addresses;
import java.io.Closeable;
import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import tools.jackson.core.JacksonException;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.json.JsonMapper;

/**
 * Lets a generator on another machine read a server's CPU time and counters. Each connection gets one JSON object and is
 * closed; nothing that a client sends is read.
 */
public final class StatsPort implements Closeable {
    public static final String CPU_NANOS = "cpu_nanos";

    private static final int TIMEOUT_MILLIS = 5000;
    private static final int LONGEST_ANSWER_BYTES = 1 << 20;
    private static final long ACCEPT_RETRY_NANOS = 100_000_000;

    private final ServerSocket listener;

    public StatsPort(Server server, InetSocketAddress address) throws IOException {
        try {
            listener = new ServerSocket(address.getPort(), 0, address.getAddress());
        } catch (BindException e) {
            throw new IOException(
                    "cannot listen on " + Addresses.format(address) + " (" + e.getMessage()
                            + "); choose a free --stats-port",
                    e);
        }
        Thread.ofPlatform().name("stats-port").daemon().start(() -> answer(server));
    }

    public static Map<String, Long> ask(InetSocketAddress address) throws IOException {
        try (Socket socket = new Socket()) {
            socket.connect(address, TIMEOUT_MILLIS);
            socket.setSoTimeout(TIMEOUT_MILLIS);
            byte[] answer = socket.getInputStream().readNBytes(LONGEST_ANSWER_BYTES);
            Map<String, Long> values = JsonMapper.shared().readValue(answer, new TypeReference<>() {});
            if (values == null || !values.containsKey(CPU_NANOS)) {
                throw new IOException("the answer has no CPU time");
            }
            return values;
        } catch (IOException | JacksonException e) {
            throw new IOException(
                    "got no statistics from " + Addresses.format(address) + " (" + e.getMessage()
                            + "); start `serve` with the same --stats-port",
                    e);
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }

    private void answer(Server server) {
        while (!listener.isClosed()) {
            try (Socket socket = listener.accept()) {
                Map<String, Long> values = new TreeMap<>(server.counters());
                values.put(
                        CPU_NANOS,
                        Kernel.processCpuNanos(ProcessHandle.current().pid()));
                socket.getOutputStream()
                        .write(JsonMapper.shared().writeValueAsString(values).getBytes(UTF_8));
            } catch (IOException e) {
                // A client left, or descriptors ran out. Neither is a reason to stop, or to spin.
                LockSupport.parkNanos(ACCEPT_RETRY_NANOS);
            }
        }
    }
}
