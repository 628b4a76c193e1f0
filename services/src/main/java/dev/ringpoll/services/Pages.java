package dev.ringpoll.services;

import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What every service answers at {@code /PAGE/NUMBER}. Each answer depends on the number, so that a client notices one
 * that was meant for another. A relay, as in {@code /okhttp/PAGE/NUMBER}, fetches the page from this same process through
 * a library.
 */
final class Pages {
    private final Map<String, Page> opened = new ConcurrentHashMap<>();
    private final InetSocketAddress address;
    private final Databases databases;

    Pages(InetSocketAddress address, Databases databases) {
        this.address = address;
        this.databases = databases;
    }

    String answer(String path) {
        int slash = path.indexOf('/', 1);
        String name = path.substring(1, slash);
        Page page = opened.get(name);
        Page found = page != null ? page : opened.computeIfAbsent(name, _ -> unchecked(() -> open(name)));
        return unchecked(() -> found.answer(path.substring(slash + 1)));
    }

    /** At its first use, so that a service has only the threads and classes of the pages that are asked for. */
    private Page open(String name) throws Exception {
        return switch (name) {
            case "hello" -> number -> "hello " + number;
            case "large" -> tens -> "0123456789".repeat(Integer.parseInt(tens));
            case "slow" -> Pages::afterMillis;
            case "redis" -> databases.threeRedisCalls();
            case "postgres" -> databases.postgresQuery();
            case "http" -> HttpRelays.jdk(address);
            case "okhttp" -> HttpRelays.okHttp(address);
            case "grpc" -> GrpcRelay.start(this);
            case "websocket" -> WebSocketRelay.start(this);
            default -> throw new IllegalArgumentException("no page is named " + name);
        };
    }

    private static String afterMillis(String millis) throws InterruptedException {
        Thread.sleep(Integer.parseInt(millis));
        return "slept " + millis;
    }

    private static <T> T unchecked(Callable<T> work) {
        try {
            return work.call();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }
}
