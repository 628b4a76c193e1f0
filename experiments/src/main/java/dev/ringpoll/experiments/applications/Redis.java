package dev.ringpoll.experiments.applications;

import dev.ringpoll.experiments.host.Programs;
import dev.ringpoll.experiments.serve.Network;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisConnectionException;

/** The system's Redis, and Jedis connections to it. */
final class Redis {
    /** Jedis always has a timeout. Its default of 2 s is too short for a JVM that is still cold. */
    private static final int TIMEOUT_MILLIS = 20_000;

    private Redis() {}

    static Optional<String> whyUnavailable() {
        return Programs.isInstalled("redis-server")
                ? Optional.empty()
                : Optional.of("redis-server is not on the PATH; install the package redis-server");
    }

    static Service start(List<Integer> cpus) throws IOException, InterruptedException {
        return Service.start("redis", service -> {
            String settings = "bind 127.0.0.1\nport %s\nrequirepass %s\nsave \"\"\n"
                    .formatted(service.port(), service.password());
            Files.writeString(service.folder().resolve("redis.conf"), settings);
            service.launch(cpus, Path.of("redis-server"), "redis.conf");
        });
    }

    static Jedis connect(Network network, int port, String password) {
        return new Jedis(
                () -> open(network, port),
                DefaultJedisClientConfig.builder().password(password).build());
    }

    /** With the options that Jedis gives its own sockets. */
    private static Socket open(Network network, int port) {
        try {
            Socket socket = network.connect(port);
            socket.setKeepAlive(true);
            socket.setSoLinger(true, 0);
            socket.setSoTimeout(TIMEOUT_MILLIS);
            return socket;
        } catch (IOException e) {
            throw new JedisConnectionException(e);
        }
    }
}
