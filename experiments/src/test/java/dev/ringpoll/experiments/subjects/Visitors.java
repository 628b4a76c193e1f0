package dev.ringpoll.experiments.subjects;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.LongAdder;
import org.apache.commons.io.IOUtils;

/** The clients of a sample service: ordinary ones, slow ones and rude ones. Each checks the answers that it waits for. */
final class Visitors implements AutoCloseable {
    private static final int ORDINARY = 32;
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final InetSocketAddress service;
    private final String prefix;
    private final Random random = new Random(1);

    final LongAdder answers = new LongAdder();

    /** From a restart of Redis on, each pooled connection to it fails once. A wrong answer is never allowed. */
    volatile boolean redisMayFail;

    /** @param prefix of every path, to name a relay */
    Visitors(InetSocketAddress service, String prefix) {
        this.service = service;
        this.prefix = prefix;
    }

    /** All of them at once, for as long as the other work takes. */
    void during(Callable<?> work) throws Exception {
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            Future<?> other = threads.submit(work);
            List<Future<?>> visitors = new ArrayList<>();
            for (int i = 0; i < ORDINARY + 3; i++) {
                int kind = i - ORDINARY;
                visitors.add(threads.submit(() -> {
                    do {
                        switch (kind) {
                            case 0 -> visitSlowly();
                            case 1 -> leaveEarly();
                            case 2 -> visitOnce();
                            default -> visit();
                        }
                    } while (!other.isDone());
                    return null;
                }));
            }
            other.get();
            for (Future<?> visitor : visitors) {
                visitor.get();
            }
        }
    }

    /** Throws {@link IOException} unless the status is 200. */
    String get(String path) throws IOException, InterruptedException {
        URI uri = URI.create("http://" + service.getHostString() + ":" + service.getPort() + prefix + path);
        HttpResponse<String> response = client.send(
                HttpRequest.newBuilder(uri).timeout(PATIENCE).build(), HttpResponse.BodyHandlers.ofString());
        if (response.statusCode() != 200) {
            throw new IOException(path + " has status " + response.statusCode());
        }
        return response.body();
    }

    @Override
    public void close() {
        client.shutdownNow();
    }

    private void visit() throws IOException, InterruptedException {
        int number = random.nextInt(10_000);
        switch (random.nextInt(8)) {
            case 0 -> expect("/large/" + number, "0123456789".repeat(number));
            case 1 -> expect("/slow/" + number % 20, "slept " + number % 20);
            case 2, 3 -> expect("/postgres/" + number, "row " + number);
            case 4, 5 -> expect("/hello/" + number, "hello " + number);
            default -> {
                try {
                    expect("/redis/" + number, "order " + number);
                } catch (IOException e) {
                    assertThat(redisMayFail).as("%s is expected", e).isTrue();
                    assertThat(e).isNotInstanceOf(HttpTimeoutException.class);
                }
            }
        }
    }

    private void expect(String path, String answer) throws IOException, InterruptedException {
        assertThat(get(path)).isEqualTo(answer);
        answers.increment();
    }

    private void visitOnce() throws IOException, InterruptedException {
        int number = random.nextInt(10_000);
        try (Socket socket = connect()) {
            socket.getOutputStream().write(request("/hello/" + number));
            assertThat(body(socket)).isEqualTo("hello " + number);
        }
        Thread.sleep(5);
    }

    /** The answer is larger than the socket's buffers, so the service has to wait with it. */
    private void visitSlowly() throws IOException, InterruptedException {
        try (Socket socket = connect()) {
            for (byte each : request("/large/300000")) {
                socket.getOutputStream().write(each);
                Thread.sleep(2);
            }
            Thread.sleep(200);
            assertThat(body(socket).equals("0123456789".repeat(300_000))).isTrue();
        }
    }

    /** With a reset or a close, in the middle of the request or before the answer. */
    private void leaveEarly() throws IOException, InterruptedException {
        try (Socket socket = connect()) {
            byte[] request = request(random.nextBoolean() ? "/large/50000" : "/slow/5");
            socket.getOutputStream().write(request, 0, Math.min(request.length, random.nextInt(2 * request.length)));
            socket.setSoLinger(random.nextBoolean(), 0);
            Thread.sleep(random.nextInt(30));
        }
    }

    private Socket connect() throws IOException {
        Socket socket = new Socket();
        socket.setReceiveBufferSize(32 << 10);
        socket.setTcpNoDelay(true);
        socket.setSoTimeout((int) PATIENCE.toMillis());
        socket.connect(service);
        return socket;
    }

    private byte[] request(String path) {
        return ("GET " + prefix + path + " HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n").getBytes(UTF_8);
    }

    private static String body(Socket socket) throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
        List<String> head = in.lines().takeWhile(line -> !line.isEmpty()).toList();
        assertThat(head.getFirst()).startsWith("HTTP/1.1 200");
        char[] body = new char
                [head.stream()
                        .filter(line -> line.matches("(?i)content-length:.*"))
                        .mapToInt(line -> Integer.parseInt(line.replaceAll("\\D", "")))
                        .sum()];
        IOUtils.readFully(in, body);
        return new String(body);
    }
}
