package dev.ringpoll.services;

import io.helidon.webserver.WebServer;
import java.net.InetSocketAddress;
import java.time.Duration;

/** Helidon SE, which has a virtual thread for each connection. */
final class HelidonService {
    private HelidonService() {}

    static void start(InetSocketAddress address, boolean virtual, Pages pages) {
        if (!virtual) {
            throw new IllegalArgumentException("Helidon runs only on virtual threads");
        }
        WebServer.builder()
                .host(address.getHostString())
                .port(address.getPort())
                .shutdownGracePeriod(Duration.ofSeconds(3))
                .routing(routes -> routes.get((request, response) ->
                        response.send(pages.answer(request.path().path()))))
                .build()
                .start();
    }
}
