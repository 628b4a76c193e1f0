package dev.ringpoll.services;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import org.java_websocket.WebSocket;
import org.java_websocket.handshake.ClientHandshake;
import org.java_websocket.server.WebSocketServer;
import org.jspecify.annotations.Nullable;

/** Fetches a page with the JDK's WebSocket client, from a Java-WebSocket server that answers on virtual threads. */
final class WebSocketRelay extends WebSocketServer {
    private static final int BACKLOG = 1024;

    private final Pages pages;
    private final CompletableFuture<Integer> port = new CompletableFuture<>();

    private WebSocketRelay(Pages pages) {
        super(new InetSocketAddress(InetAddress.ofLiteral(Main.LOOPBACK), 0));
        this.pages = pages;
    }

    static Page start(Pages pages) throws ExecutionException, InterruptedException {
        WebSocketRelay server = new WebSocketRelay(pages);
        server.setTcpNoDelay(true);
        server.setMaxPendingConnections(BACKLOG);
        server.start();
        URI address = URI.create("ws://" + Main.LOOPBACK + ":" + server.port.get());
        HttpClient client = HttpClient.newHttpClient();
        Queue<Caller> idle = new ConcurrentLinkedQueue<>();
        return rest -> {
            Caller caller = idle.poll();
            caller = caller == null ? new Caller(client, address) : caller;
            String answer = caller.ask("/" + rest);
            idle.add(caller);
            return answer;
        };
    }

    @Override
    public void onStart() {
        port.complete(getPort());
    }

    @Override
    public void onMessage(WebSocket connection, String path) {
        Thread.startVirtualThread(() -> {
            try {
                connection.send(pages.answer(path));
            } catch (RuntimeException e) {
                connection.close();
            }
        });
    }

    @Override
    public void onError(@Nullable WebSocket connection, Exception failure) {
        port.completeExceptionally(failure);
    }

    @Override
    public void onOpen(WebSocket connection, ClientHandshake handshake) {}

    @Override
    public void onClose(WebSocket connection, int code, String reason, boolean remote) {}

    /** A connection, for one request at a time. */
    private static final class Caller implements java.net.http.WebSocket.Listener {
        private final java.net.http.WebSocket socket;
        private final StringBuilder parts = new StringBuilder();
        private volatile CompletableFuture<String> answer = new CompletableFuture<>();

        Caller(HttpClient client, URI address) throws ExecutionException, InterruptedException {
            socket = client.newWebSocketBuilder().buildAsync(address, this).get();
        }

        String ask(String path) throws ExecutionException, InterruptedException {
            answer = new CompletableFuture<>();
            socket.sendText(path, true).get();
            return answer.get();
        }

        @Override
        public @Nullable CompletionStage<?> onText(java.net.http.WebSocket from, CharSequence part, boolean last) {
            parts.append(part);
            if (last) {
                String whole = parts.toString();
                parts.setLength(0);
                answer.complete(whole);
            }
            from.request(1);
            return null;
        }

        @Override
        public @Nullable CompletionStage<?> onClose(java.net.http.WebSocket from, int status, String reason) {
            onError(from, new IOException("the server closed the connection"));
            return null;
        }

        @Override
        public void onError(java.net.http.WebSocket from, Throwable failure) {
            answer.completeExceptionally(failure);
        }
    }
}
