package dev.ringpoll.services;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.Executors;

/** The JDK's own server, whose selector loop is a platform thread that cancels and registers a key for each request. */
final class JdkService {
    private static final int STOP_SECONDS = 10;
    private static final int BACKLOG = 1024;

    private JdkService() {}

    static void start(InetSocketAddress address, boolean virtual, Pages pages) throws IOException {
        System.setProperty("sun.net.httpserver.nodelay", "true");
        HttpServer server = HttpServer.create(address, BACKLOG, "/", exchange -> {
            try (exchange) {
                byte[] body = pages.answer(exchange.getRequestURI().getPath()).getBytes(UTF_8);
                exchange.sendResponseHeaders(200, body.length);
                exchange.getResponseBody().write(body);
            }
        });
        server.setExecutor(virtual ? Executors.newVirtualThreadPerTaskExecutor() : Executors.newCachedThreadPool());
        server.start();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> server.stop(STOP_SECONDS)));
    }
}
