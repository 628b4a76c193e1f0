package dev.ringpoll.services;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.concurrent.TimeUnit;
import okhttp3.ConnectionPool;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.Response;

/** Fetches a page from this service's own port, with the blocking call of an HTTP client. */
final class HttpRelays {
    private static final int IDLE_CONNECTIONS = 256;

    private HttpRelays() {}

    static Page jdk(InetSocketAddress service) {
        HttpClient client =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
        return rest -> {
            HttpResponse<String> response = client.send(
                    HttpRequest.newBuilder(URI.create(url(service, rest))).build(),
                    HttpResponse.BodyHandlers.ofString());
            return checked(response.statusCode(), response.body());
        };
    }

    static Page okHttp(InetSocketAddress service) {
        OkHttpClient client = new OkHttpClient.Builder()
                .connectionPool(new ConnectionPool(IDLE_CONNECTIONS, 1, TimeUnit.MINUTES))
                .build();
        return rest -> {
            try (Response response = client.newCall(
                            new Request.Builder().url(url(service, rest)).build())
                    .execute()) {
                return checked(response.code(), response.body().string());
            }
        };
    }

    private static String url(InetSocketAddress service, String rest) {
        return "http://" + service.getHostString() + ":" + service.getPort() + "/" + rest;
    }

    private static String checked(int status, String body) throws IOException {
        if (status != 200) {
            throw new IOException("the page has status " + status);
        }
        return body;
    }
}
